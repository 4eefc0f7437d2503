//! The folders of Java, Maven and Gradle.

use super::rows::{
    ALWAYS, Fallback, Refusal, ToolFolder, cache, cache_with, in_home, installed, links, named_by, settings,
};
use crate::verify::sandbox::settings_files::SettingsFormat::{self, LinesStartingWith, MavenXml, Script};

const MAVEN_REFUSALS: &[Refusal] = &[
    &["Could not transfer artifact", "status code: 401"],
    &["Could not transfer artifact", "status: 401"],
];
const GRADLE_REFUSALS: &[Refusal] = &[&["Could not resolve", "Received status code 401 from server"]];

const GRADLE_PROPERTIES: SettingsFormat = LinesStartingWith(&["org.gradle.", "systemprop.http"]);

pub(super) const FOLDERS: &[ToolFolder] = &[
    ToolFolder {
        places: &[
            named_by("JAVA_HOME"),
            named_by("MAVEN_HOME"),
            named_by("ANDROID_HOME"),
            named_by("ANDROID_SDK_ROOT"),
            in_home(".jdks"),
            in_home(".sdkman/candidates"),
        ],
        parts: &[installed("")],
    },
    // Maven reads a second repository since its version 3.9.
    ToolFolder {
        places: &[in_home(".m2")],
        parts: &[
            cache_with("repository", Fallback::JavaProperty("maven.repo.local.tail")),
            cache("wrapper", &[links("dists/*/*/*", ALWAYS)]),
            settings("settings.xml", MavenXml).with_login(MAVEN_REFUSALS),
            settings("toolchains.xml", MavenXml),
        ],
    },
    ToolFolder {
        places: &[named_by("GRADLE_USER_HOME"), in_home(".gradle")],
        parts: &[
            cache_with("caches", Fallback::Variable("GRADLE_RO_DEP_CACHE")),
            cache("wrapper", &[links("dists/*/*/*", ALWAYS)]),
            cache("jdks", &[links("*-*", ALWAYS)]),
            settings("gradle.properties", GRADLE_PROPERTIES).with_login(GRADLE_REFUSALS),
            settings("init.gradle", Script).with_login(GRADLE_REFUSALS),
            settings("init.gradle.kts", Script).with_login(GRADLE_REFUSALS),
            settings("init.d", Script).with_login(GRADLE_REFUSALS),
        ],
    },
];
