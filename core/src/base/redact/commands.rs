//! Passwords in command lines whose flags do not say that they are passwords.

use super::cursor::{TextCursor, is_in_a_name, is_unquoted};
use super::found::FoundSecret;
use super::literal::{NameStrength, NamedValue, ValueSyntax};
use super::words::is_random;

/// How many of a program's arguments are read.
const MAX_ARGUMENTS: usize = 16;

/// How far before a flag the start of its pipeline is looked for.
const MAX_PIPELINE_BYTES: usize = 160;

/// A program that takes a password after a short flag.
pub struct PasswordProgram {
    /// How its name begins.
    pub name: &'static str,
    flag: &'static str,
    /// Whether the password follows the flag without a space.
    is_attached: bool,
    /// Whether the flag only counts beside one that names a user, since the name is in many other commands too.
    needs_a_user: bool,
}

/// The programs whose passwords are found.
#[rustfmt::skip]
pub const PROGRAMS: &[PasswordProgram] = &[
    PasswordProgram { name: "mysql", flag: "-p", is_attached: true, needs_a_user: true },
    PasswordProgram { name: "mariadb", flag: "-p", is_attached: true, needs_a_user: true },
    PasswordProgram { name: "mongo", flag: "-p", is_attached: false, needs_a_user: true },
    // This is a subcommand of docker, podman, helm, az and oc.
    PasswordProgram { name: "login", flag: "-p", is_attached: false, needs_a_user: true },
    PasswordProgram { name: "sshpass", flag: "-p", is_attached: false, needs_a_user: false },
    PasswordProgram { name: "redis-cli", flag: "-a", is_attached: false, needs_a_user: false },
    PasswordProgram { name: "sqlcmd", flag: "-P", is_attached: false, needs_a_user: false },
    PasswordProgram { name: "ldapsearch", flag: "-w", is_attached: false, needs_a_user: false },
];

impl PasswordProgram {
    /// The password among the arguments of this program, whose name is between `start` and `end`.
    pub fn password(&self, start: TextCursor<'_>, end: TextCursor<'_>) -> Option<FoundSecret> {
        if !start.starts_a_word() {
            return None;
        }

        let mut next = end.word(is_in_a_name).end();
        let mut has_a_user = false;
        let mut after_flag = None;
        for _ in 0..MAX_ARGUMENTS {
            let Some(argument) = next.after_blanks() else { break };
            has_a_user |= argument.after("-u").or(argument.after("--user")).is_some();
            if after_flag.is_none() {
                after_flag = argument.after(self.flag);
            }
            next = argument.word(is_unquoted).end().skip_quote().word(is_unquoted).end();
            // A quote that no blank follows may close the string that holds the command.
            if let Some((after, _)) = next.after_quote() {
                next = after;
            }
        }

        if self.needs_a_user && !has_a_user {
            return None;
        }
        let value = if self.is_attached {
            after_flag?
        } else {
            after_flag?.after_blanks()?
        };
        NamedValue::read(value, ValueSyntax::Argument)?.as_secret(NameStrength::Password)
    }
}

/// The password in curl's `-u user:password`, or a key in the user's place.
pub fn user_and_password(start: TextCursor<'_>, end: TextCursor<'_>) -> Option<FoundSecret> {
    if !start.starts_a_word() {
        return None;
    }
    let user = end
        .skip("=")
        .skip_blanks()
        .skip_quote()
        .word(|byte| is_unquoted(byte) && byte != b':');
    let password = user.end().after(":")?;
    if user.bytes.len() >= 20 && is_random(user.bytes) {
        let end = password.word(is_unquoted).range().end;
        return Some(FoundSecret::likely(user.start.at..end));
    }
    // Docker takes a user and a group in the same way.
    if password.word(is_unquoted).bytes == user.bytes || !password.peek().is_some_and(is_unquoted) {
        return None;
    }
    NamedValue::read(password, ValueSyntax::Argument)?.as_secret(NameStrength::Password)
}

/// The password in `echo password | docker login --password-stdin`.
pub fn piped_password(flag: TextCursor<'_>, _: TextCursor<'_>) -> Option<FoundSecret> {
    let earlier = (1..=MAX_PIPELINE_BYTES).map_while(|count| flag.back(count));
    let mut on_the_line = earlier.take_while(|place| !place.is_at(b"\n") && place.after("\\n").is_none());
    let value = on_the_line.find_map(|place| place.after("echo "))?.skip("-n ");

    let value_end = value.skip_quote().word(is_unquoted).end().skip_quote();
    if !value_end.skip_blanks().is_at(b"|") {
        return None;
    }
    NamedValue::read(value, ValueSyntax::Argument)?.as_secret(NameStrength::Password)
}

/// The password in `-passin pass:password`.
pub fn openssl_password(start: TextCursor<'_>, end: TextCursor<'_>) -> Option<FoundSecret> {
    let flags: [&[u8]; 4] = [b"-pass", b"-passin", b"-passout", b"-password"];
    if !flags.iter().any(|flag| start.before().ends_with(flag)) {
        return None;
    }
    NamedValue::read(end, ValueSyntax::Argument)?.as_secret(NameStrength::Password)
}

/// The password in `IDENTIFIED BY 'password'`.
pub fn sql_password(start: TextCursor<'_>, end: TextCursor<'_>) -> Option<FoundSecret> {
    // In small letters, these are words of a sentence.
    start.after("IDENTIFIED")?;
    let value = end.after_blanks()?;
    value.after_quote()?;
    NamedValue::read(value, ValueSyntax::Argument)?.as_secret(NameStrength::Password)
}
