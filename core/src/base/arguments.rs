//! Another program's arguments, split into options and operands as `getopt` would.

/// The options and operands among some words. `W` is the type of a word.
pub struct Arguments<'a, W> {
    pub options: Vec<CommandOption<'a, W>>,
    pub operands: Vec<&'a W>,
}

/// One option. Each letter of `-xvf` is an option of its own.
pub struct CommandOption<'a, W> {
    /// The name with its dashes, as `-n` or `--lines`.
    pub name: String,
    pub value: Option<OptionValue<'a, W>>,
}

/// The value of an option, and the word that holds it. In `--lines=5` that word is the option itself.
pub struct OptionValue<'a, W> {
    pub text: &'a str,
    pub word: &'a W,
}

impl<'a, W: AsRef<str>> Arguments<'a, W> {
    /// Splits `words`. The options in `valued` take a value.
    pub fn parse(words: &'a [W], valued: &[&str]) -> Self {
        let mut arguments = Self {
            options: Vec::new(),
            operands: Vec::new(),
        };
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let text = word.as_ref();
            let name = option_name(text);
            // Go and Java spell long options with one dash.
            let is_long = name.starts_with("--") || (name.len() > 2 && valued.contains(&name));

            if text == "--" {
                arguments.operands.extend(rest.by_ref());
            } else if text == "-" || !text.starts_with('-') {
                arguments.operands.push(word);
            } else if let Some((name, text)) = text.split_once(':')
                && name.len() > 2
                && valued.contains(&name)
            {
                // Xcode and MSBuild put a colon before the value.
                arguments.options.push(CommandOption {
                    name: name.to_owned(),
                    value: Some(OptionValue { text, word }),
                });
            } else if is_long {
                arguments.push_long_option(word, valued, &mut rest);
            } else {
                arguments.push_letters(word, valued, &mut rest);
            }
        }
        arguments
    }

    /// Whether any of the options `names` is given.
    pub fn has(&self, names: &[&str]) -> bool {
        self.option_names().any(|name| names.contains(&name))
    }

    /// Whether no other options than `names` are given.
    pub fn has_only(&self, names: &[&str]) -> bool {
        self.option_names().all(|name| names.contains(&name))
    }

    /// The names of the options, in order.
    pub fn option_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|option| option.name.as_str())
    }

    /// The values of the options `names`, in order.
    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &OptionValue<'a, W>> {
        self.options
            .iter()
            .filter(move |option| names.contains(&option.name.as_str()))
            .filter_map(|option| option.value.as_ref())
    }

    /// Takes out a program's script or pattern: the values of the options `names`, or else the first operand.
    pub fn take_script(&mut self, names: &[&str]) -> Vec<&'a str> {
        if self.has(names) || self.operands.is_empty() {
            return self.values(names).map(|value| value.text).collect();
        }
        vec![self.operands.remove(0).as_ref()]
    }

    fn push_long_option(&mut self, word: &'a W, valued: &[&str], rest: &mut impl Iterator<Item = &'a W>) {
        let name = option_name(word.as_ref());
        let value = match word.as_ref().split_once('=') {
            Some((_, text)) => Some(OptionValue { text, word }),
            None if valued.contains(&name) => rest.next().map(OptionValue::whole),
            None => None,
        };
        self.options.push(CommandOption {
            name: name.to_owned(),
            value,
        });
    }

    fn push_letters(&mut self, word: &'a W, valued: &[&str], rest: &mut impl Iterator<Item = &'a W>) {
        let mut letters = word.as_ref().trim_start_matches('-').chars();
        while let Some(letter) = letters.next() {
            let name = format!("-{letter}");
            if !valued.contains(&name.as_str()) {
                self.options.push(CommandOption { name, value: None });
                continue;
            }

            let value = match letters.as_str() {
                "" => rest.next().map(OptionValue::whole),
                text => Some(OptionValue { text, word }),
            };
            self.options.push(CommandOption { name, value });
            return;
        }
    }
}

impl<'a, W: AsRef<str>> OptionValue<'a, W> {
    fn whole(word: &'a W) -> Self {
        Self {
            text: word.as_ref(),
            word,
        }
    }
}

/// The word up to its first `=`: `--lines` of `--lines=5`.
pub fn option_name(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

/// Whether the word sets a variable, as `CI=1` does.
pub fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else {
        return false;
    };
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_getopt_would() {
        for (line, expected) in [
            ("-vn5 a", "-v -n(5) | a"),
            ("a -n 5 b", "-n(5) | a b"),
            ("--lines 5 --color=no --quiet a", "--lines(5) --color(no) --quiet | a"),
            ("-run x -count=1", "-run(x) -count(1) | "),
            ("-run:a/b", "-run(a/b) | "),
            ("- -- -v", " | - -v"),
            ("-n", "-n | "),
        ] {
            let words: Vec<_> = line.split(' ').collect();
            let arguments = Arguments::parse(&words, &["-n", "--lines", "-run", "-count"]);

            let options: Vec<_> = arguments
                .options
                .iter()
                .map(|option| match &option.value {
                    Some(value) => format!("{}({})", option.name, value.text),
                    None => option.name.clone(),
                })
                .collect();
            let operands: Vec<_> = arguments.operands.into_iter().copied().collect();
            assert_eq!(format!("{} | {}", options.join(" "), operands.join(" ")), expected);
        }
    }
}
