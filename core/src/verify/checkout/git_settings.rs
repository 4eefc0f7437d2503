//! Which of the Git settings of the user's repository a checkout needs, and in what form.

use crate::base::path::AbsPath;
use crate::base::redact::REDACTED;
use crate::base::terminal::command_line;
use crate::base::url::UrlWithLogin;

/// The name and the value of a setting.
pub type GitSetting = (String, String);

/// The settings that decide how line ends are checked out.
const LINE_ENDS: &[&str] = &["core.autocrlf", "core.eol"];

/// How the names of the settings begin that say how a remote is reached. They may hold credentials.
const TRANSPORT: &[&str] = &[
    "core.askpass",
    "core.gitproxy",
    "core.sshcommand",
    "credential.",
    "http.",
    "protocol.",
    "ssh.",
    "url.",
];

/// The remote from which the checkout of a partial clone gets what it lacks.
pub const PROMISOR: &str = "agentkit";

/// All settings that apply in the user's repository, in the order in which git reads them.
#[derive(Clone)]
pub struct GitSettings(Vec<SettingRow>);

#[derive(Clone)]
struct SettingRow {
    /// Whether it is set for this repository only, and so does not apply in a checkout by itself.
    is_local: bool,
    name: String,
    value: String,
}

impl GitSettings {
    /// Reads the output of `git config --list --show-scope -z`.
    pub fn parse(listing: &str) -> Self {
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        let row = |[scope, entry]: &[&str; 2]| {
            let (name, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            SettingRow {
                is_local: matches!(*scope, "local" | "worktree"),
                name: name.into(),
                value: value.into(),
            }
        };
        Self(fields.as_chunks().0.iter().map(row).collect())
    }

    /// The value that counts for the setting of that name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|row| row.name == name).map(|row| &*row.value)
    }

    /// The settings that make files come out as they do in `worktree`, but for Git LFS.
    ///
    /// Each filter is run in that worktree, where it finds its keys and scripts. So none has to be copied.
    pub fn for_files(&self, worktree: &AbsPath) -> Vec<GitSetting> {
        let enter = format!(
            "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; {} || exit; ",
            command_line(["cd", worktree])
        );
        let mut settings = Vec::new();
        for SettingRow { is_local, name, value } in &self.0 {
            let value = match filter_field(name) {
                Some(("lfs", _)) => continue,
                Some((_, "process")) if !value.is_empty() => format!("{enter}{value}"),
                // In these two, git expands `%f` and `%%`.
                Some((_, "smudge" | "clean")) if !value.is_empty() => enter.replace('%', "%%") + value,
                Some(_) => value.clone(),
                None if *is_local && LINE_ENDS.contains(&&**name) => value.clone(),
                None => continue,
            };
            settings.push((name.clone(), value));
        }
        settings
    }

    /// The words of the commands that write files through a filter. Any of them may be a script in the user's tree.
    pub fn smudge_words(&self) -> Vec<String> {
        self.words_of_filters(&["smudge", "process"])
    }

    /// The words of all commands of filters.
    pub fn filter_words(&self) -> Vec<String> {
        self.words_of_filters(&["smudge", "process", "clean"])
    }

    fn words_of_filters(&self, fields: &[&str]) -> Vec<String> {
        let is_meant = |row: &&SettingRow| filter_field(&row.name).is_some_and(|(_, field)| fields.contains(&field));
        let rows = self.0.iter().filter(is_meant);
        let words = rows.flat_map(|row| shlex::split(&row.value).unwrap_or_default());
        words.map(|word| word.trim_start_matches("./").to_owned()).collect()
    }

    /// The values for `git -c` that make a filter's failure an error.
    ///
    /// Otherwise git would write the file as it is stored, and go on.
    pub fn strict_filters(&self) -> Vec<String> {
        let filters = self
            .0
            .iter()
            .filter_map(|row| filter_field(&row.name))
            .map(|(filter, _)| filter);
        let active = filters.filter(|filter| *filter != "lfs" && self.smudge_command(filter).is_some());
        active.map(|filter| format!("filter.{filter}.required=true")).collect()
    }

    /// The command with which that filter writes files, if the user has it.
    pub fn smudge_command(&self, filter: &str) -> Option<&str> {
        let commands = ["process", "smudge"].map(|field| self.get(&format!("filter.{filter}.{field}")));
        commands.into_iter().flatten().find(|command| !command.is_empty())
    }

    /// The settings that make Git LFS work on the user's own store, with no way to their server.
    pub fn for_lfs(&self, git_dir: &AbsPath) -> Vec<GitSetting> {
        let rows = self
            .0
            .iter()
            .filter(|row| row.name.starts_with("filter.lfs.") || row.name.starts_with("lfs.extension."));
        let storage = git_dir.join(self.get("lfs.storage").unwrap_or("lfs"));
        rows.map(SettingRow::setting)
            .chain([("lfs.storage".into(), storage.to_string())])
            .collect()
    }

    /// The remote that Git LFS downloads from while the user is on `branch`.
    pub fn lfs_remote(&self, branch: &str) -> &str {
        let remotes: Vec<_> = self
            .0
            .iter()
            .filter_map(|row| row.name.strip_prefix("remote.")?.strip_suffix(".url"))
            .collect();
        let chosen = self
            .get(&format!("branch.{branch}.remote"))
            .filter(|remote| *remote != ".");
        match (chosen.or(self.get("remote.lfsdefault")), remotes.as_slice()) {
            (Some(remote), _) => remote,
            (None, [only]) => only,
            (None, _) => "origin",
        }
    }

    /// The settings that let git clone a submodule as for the user. They are for one command, and must not be stored.
    ///
    /// Git stores a submodule's URL as it is given, and rewrites it only to connect. So it is given without its login.
    pub fn for_submodules(&self, worktree: &AbsPath) -> Vec<GitSetting> {
        let mut settings = Vec::new();
        let mut urls = Vec::new();
        for row in self.0.iter().filter(|row| row.is_local) {
            if TRANSPORT.iter().any(|start| row.name.starts_with(start)) {
                settings.push(row.setting());
            } else if row.name.starts_with("submodule.") && row.name.ends_with(".url") {
                urls.push(row.setting());
            }
        }
        // A submodule's relative URL starts from this one.
        let origin = self.get("remote.origin.url").unwrap_or(worktree);
        urls.push(("remote.origin.url".into(), origin.into()));

        for (name, url) in urls {
            match UrlWithLogin::parse(&url).filter(UrlWithLogin::is_secret) {
                Some(url) => {
                    settings.push(rewrite_to_login(&url));
                    settings.push((name, url.without_login()));
                }
                None => settings.push((name, url)),
            }
        }
        settings
    }
}

impl SettingRow {
    fn setting(&self) -> GitSetting {
        (self.name.clone(), self.value.clone())
    }
}

/// The setting that makes git add the URL's login whenever it connects to that host.
fn rewrite_to_login(url: &UrlWithLogin<'_>) -> GitSetting {
    let UrlWithLogin { scheme, login, rest } = url;
    let host = rest.split('/').next().unwrap_or(rest);
    let name = format!("url.{scheme}{login}@{host}/.insteadOf");
    (name, format!("{scheme}{host}/"))
}

/// The settings that let a checkout ask the user's partial clone for an object, which in turn asks its own remote.
///
/// So the checkout knows neither that remote nor its credentials. What git says on the way may name them, and is dropped.
pub fn promisor(git_dir: &AbsPath) -> Vec<GitSetting> {
    let upload = "GIT_NO_LAZY_FETCH=0 git -c uploadpack.allowAnySHA1InWant=true -c uploadpack.allowFilter=true \
        upload-pack 2>/dev/null";
    let fields = [
        ("url", &**git_dir),
        ("pushurl", "/dev/null"),
        ("promisor", "true"),
        ("uploadpack", upload),
    ];
    fields
        .into_iter()
        .map(|(field, value)| (format!("remote.{PROMISOR}.{field}"), value.into()))
        .collect()
}

/// What git said, without the login of any URL in it.
pub fn without_logins(complaint: &str) -> String {
    let hide = |word| match UrlWithLogin::parse(word).filter(UrlWithLogin::is_secret) {
        Some(UrlWithLogin { scheme, rest, .. }) => format!("{scheme}{REDACTED}@{rest}"),
        None => word.to_owned(),
    };
    complaint.split_inclusive(char::is_whitespace).map(hide).collect()
}

/// Whether a file is what Git LFS stores in place of the content.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// Whether a file is what git-crypt stores in place of the content.
pub fn is_encrypted(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0GITCRYPT\0")
}

/// The filter and the field that a name sets: `crypt` and `smudge` for `filter.crypt.smudge`.
fn filter_field(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("filter.")?.rsplit_once('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(rows: &[(&str, &str, &str)]) -> GitSettings {
        GitSettings::parse(
            &rows
                .iter()
                .map(|(scope, name, value)| format!("{scope}\0{name}\n{value}\0"))
                .collect::<String>(),
        )
    }

    fn lines(settings: Vec<GitSetting>) -> Vec<String> {
        settings
            .into_iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    }

    #[test]
    fn a_checkout_stores_filters_and_no_way_to_a_remote() {
        let user = settings(&[
            ("local", "remote.origin.url", "https://token@host/a"),
            ("local", "http.extraheader", "Authorization: x"),
            ("local", "lfs.url", "https://token@host/lfs"),
            ("local", "core.hookspath", "hooks"),
            ("local", "filter.a.b.smudge", "open %f"),
            ("local", "core.autocrlf", "false"),
        ]);
        let smudge = "filter.a.b.smudge=unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd '/100%%' || exit; open %f";
        assert_eq!(
            lines(user.for_files(&"/100%".parse().unwrap())),
            [smudge, "core.autocrlf=false"]
        );
        assert_eq!(
            lines(user.for_lfs(&"/a/.git".parse().unwrap())),
            ["lfs.storage=/a/.git/lfs"]
        );
    }

    #[test]
    fn a_submodule_is_named_without_a_login_and_reached_with_it() {
        let user = settings(&[
            ("global", "http.extraheader", "Applies: anyway"),
            ("local", "submodule.a.url", "ssh://git@host/a"),
            ("local", "remote.origin.url", "https://token@host/b"),
        ]);
        let expected = [
            "submodule.a.url=ssh://git@host/a",
            "url.https://token@host/.insteadOf=https://host/",
            "remote.origin.url=https://host/b",
        ];
        assert_eq!(lines(user.for_submodules(&AbsPath::root())), expected);
    }

    #[test]
    fn a_complaint_loses_its_tokens() {
        let complaint = "no Password for 'https://token@host': git@host:a ssh://git@host/a https://host/@a";
        assert_eq!(without_logins(complaint), complaint.replace("token", REDACTED));
    }
}
