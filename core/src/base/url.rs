//! The login that a URL can hold before its host.

/// A URL in three parts, as in `https://`, `me:secret` and `host/path`.
pub struct UrlWithLogin<'a> {
    /// The scheme with its `://`. It is empty in `me:secret@host`, which is how a proxy may be given.
    pub scheme: &'a str,
    /// The user, and perhaps a colon and a password.
    pub login: &'a str,
    /// What follows the `@`.
    pub rest: &'a str,
}

impl<'a> UrlWithLogin<'a> {
    /// Splits a URL, unless it holds no login.
    pub fn parse(url: &'a str) -> Option<Self> {
        let scheme_length = url.find("://").map_or(0, |at| at + "://".len());
        let (scheme, after) = url.split_at_checked(scheme_length)?;
        let authority = after.split('/').next()?;
        let (login, rest) = after.split_at_checked(authority.rfind('@')?)?;
        Some(Self {
            scheme,
            login,
            rest: rest.strip_prefix('@')?,
        })
    }

    /// What follows the first colon of the login.
    pub fn password(&self) -> Option<&'a str> {
        self.login.split_once(':').map(|(_, password)| password)
    }

    /// Whether the login must not be shown. Over HTTP a token often stands in place of the user's name. Over SSH
    /// that name is no secret.
    pub fn is_secret(&self) -> bool {
        !self.scheme.is_empty() && (self.scheme.contains("http") || self.password().is_some())
    }

    /// The same URL with no login.
    pub fn without_login(&self) -> String {
        format!("{}{}", self.scheme, self.rest)
    }
}
