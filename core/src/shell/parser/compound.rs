//! The compound commands: subshells, groups, `if`, loops, `case` and functions.

use super::{MAX_DEPTH, Parser};
use crate::shell::syntax::{CommandBody, CommandList, Conditional, ShellCommand, ShellWord};

/// What ends an item of a `case`. Each stands before those that it starts with.
const CASE_ITEM_ENDS: &[&str] = &[";;&", ";;", ";&"];

impl Parser<'_> {
    /// Reads a whole compound command, or nothing yet of a simple one.
    pub(super) fn start_of_command(&mut self) -> Option<CommandBody> {
        if self.input.eat("(") {
            let list = self.list()?;
            self.input.expect(")")?;
            Some(CommandBody::Subshell(list))
        } else if self.input.eat_keyword("{") {
            let list = self.list()?;
            self.input.expect_keyword("}")?;
            Some(CommandBody::Group(list))
        } else if self.input.eat_keyword("if") {
            self.conditional()
        } else if self.input.eat_keyword("while") || self.input.eat_keyword("until") {
            self.rest_of_loop()
        } else if self.input.eat_keyword("for") {
            self.skip_loop_header()?;
            self.rest_of_loop()
        } else if self.input.eat_keyword("case") {
            self.case()
        } else if self.input.eat_keyword("function") {
            self.word()?;
            self.input.skip_blanks();
            self.input.eat("()");
            self.function_body()
        } else if self.input.eat_keyword("[[") {
            self.skip_condition()?;
            Some(CommandBody::Simple(vec![ShellWord::from("test")]))
        } else {
            Some(CommandBody::Simple(Vec::new()))
        }
    }

    pub(super) fn is_at_end_of_case_item(&self) -> bool {
        CASE_ITEM_ENDS.iter().any(|end| self.input.is_at(end))
    }

    /// Reads what follows `name()`.
    pub(super) fn function_body(&mut self) -> Option<CommandBody> {
        self.skip_lines();
        if !self.input.is_at("{") && !self.input.is_at("(") {
            return None;
        }
        let body = self.nested(Self::command)?;
        Some(CommandBody::Function(body.into_list()))
    }

    /// Reads what follows `if` or `elif`, up to and including `fi`.
    fn conditional(&mut self) -> Option<CommandBody> {
        let condition = self.list()?;
        self.input.expect_keyword("then")?;
        let then = self.list()?;

        let mut otherwise = CommandList::new();
        if self.input.eat_keyword("elif") {
            otherwise = ShellCommand::alone(self.nested(Self::conditional)?);
        } else {
            if self.input.eat_keyword("else") {
                otherwise = self.list()?;
            }
            self.input.expect_keyword("fi")?;
        }
        Some(CommandBody::If(Conditional {
            condition,
            then,
            otherwise,
        }))
    }

    /// Reads a loop's condition, if it has one, and its body.
    fn rest_of_loop(&mut self) -> Option<CommandBody> {
        let mut list = self.list()?;
        self.input.expect_keyword("do")?;
        list.extend(self.list()?);
        self.input.expect_keyword("done")?;
        Some(CommandBody::Branches(list))
    }

    /// Reads what follows `case`, and keeps the commands of all its items.
    fn case(&mut self) -> Option<CommandBody> {
        self.word()?;
        self.skip_lines();
        self.input.expect_keyword("in")?;
        self.skip_lines();

        let mut list = CommandList::new();
        while !self.input.eat_keyword("esac") {
            self.skip_patterns()?;
            list.extend(self.list()?);
            CASE_ITEM_ENDS.iter().any(|end| self.input.eat(end));
            self.skip_lines();
        }
        Some(CommandBody::Branches(list))
    }

    /// Passes over `a|b)`.
    fn skip_patterns(&mut self) -> Option<()> {
        self.input.eat("(");
        loop {
            self.input.skip_blanks();
            self.word()?;
            self.input.skip_blanks();
            if !self.input.eat("|") {
                return self.input.expect(")");
            }
        }
    }

    /// Passes over `NAME in WORDS;` or `((…));`, but keeps the substitutions in it.
    fn skip_loop_header(&mut self) -> Option<()> {
        if self.input.is_at("((") {
            self.skip_without_commands("))")?;
            self.input.skip_blanks();
        }
        while self.input.is_at_word() {
            self.word()?;
            self.input.skip_blanks();
        }
        self.input.eat(";");
        Some(())
    }

    /// Passes over the rest of `[[ … ]]`, but keeps the substitutions in it.
    fn skip_condition(&mut self) -> Option<()> {
        while !self.input.eat_keyword("]]") {
            if self.input.is_at_word() {
                self.word()?;
            } else {
                self.input.next_char()?;
            }
        }
        Some(())
    }

    /// Reads a command that stands inside another with no list between them.
    fn nested<T>(&mut self, read: fn(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }
}
