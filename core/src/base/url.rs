//! The login that a URL can hold before its host.

/// A URL in three parts, as in `https://`, `me:secret` and `host/path`.
pub struct UrlWithLogin<'a> {
    /// It is empty in `me:secret@host`, which is how a proxy may be given.
    pub scheme: &'a str,
    pub login: &'a str,
    pub rest: &'a str,
}

impl<'a> UrlWithLogin<'a> {
    /// `None` if the URL holds no login.
    pub fn parse(url: &'a str) -> Option<Self> {
        let (scheme, after) = url.split_at_checked(url.find("://").map_or(0, |at| at + "://".len()))?;
        let authority = after.split('/').next()?;
        let (login, rest) = after.split_at_checked(authority.rfind('@')?)?;
        Some(Self {
            scheme,
            login,
            rest: rest.strip_prefix('@')?,
        })
    }

    pub fn password(&self) -> Option<&'a str> {
        self.login.split_once(':').map(|(_, password)| password)
    }

    /// Over HTTP a token often stands in place of the user's name. Over SSH that name is no secret.
    pub fn is_secret(&self) -> bool {
        !self.scheme.is_empty() && (self.scheme.contains("http") || self.password().is_some())
    }

    pub fn without_login(&self) -> String {
        format!("{}{}", self.scheme, self.rest)
    }
}
