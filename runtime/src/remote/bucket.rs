//! Files in the buckets of Google Cloud Storage, and of S3 and its like.

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use object_store::Error::NotFound;
use object_store::aws::AmazonS3Builder;
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use object_store::path::Path as Key;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig, StaticCredentialProvider};

use super::request::{Settings, failure, no_such_file, wait};
use crate::files::Files;

#[derive(Clone, Copy)]
pub(super) enum Provider {
    Amazon,
    Google,
}

/// One provider's buckets. A path starts with the bucket's name.
pub(super) struct Buckets {
    provider: Provider,
    settings: Settings,
    /// Kept so that each bucket's token is fetched once.
    stores: Mutex<Vec<(String, Arc<dyn ObjectStore>)>>,
}

impl Buckets {
    pub fn new(provider: Provider, settings: Settings) -> Self {
        Self {
            provider,
            settings,
            stores: Mutex::default(),
        }
    }

    pub fn put(&self, path: &Path, text: String) -> io::Result<()> {
        let (store, key) = self.locate(path)?;
        wait(async {
            store
                .put(&key, text.into())
                .await
                .map(drop)
                .map_err(|error| failure(&error))
        })
    }

    fn locate(&self, path: &Path) -> io::Result<(Arc<dyn ObjectStore>, Key)> {
        let path = path.to_string_lossy();
        let (bucket, key) = path.split_once('/').unwrap_or((&path, ""));
        if bucket.is_empty()
            || !bucket
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        {
            let message = "the URL must start with a bucket's name; credentials go in variables";
            return Err(io::Error::new(ErrorKind::InvalidInput, message));
        }
        let key = Key::parse(key).map_err(|error| failure(&error))?;
        let mut stores = self.stores.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, store)) = stores.iter().find(|(known, _)| known == bucket) {
            return Ok((Arc::clone(store), key));
        }
        let store = self.connect(bucket)?;
        stores.push((bucket.to_owned(), Arc::clone(&store)));
        Ok((store, key))
    }

    fn connect(&self, bucket: &str) -> io::Result<Arc<dyn ObjectStore>> {
        // The default is ten tries in three minutes, and a user is waiting.
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(20),
            ..Default::default()
        };
        // An endpoint with `http://` can only be the user's own choice.
        let options = self.settings.client_options().with_allow_http(true);
        let failed = |error| failure(&error);
        Ok(match self.provider {
            Provider::Amazon => {
                self.refuse_profile()?;
                let mut builder = AmazonS3Builder::new()
                    .with_client_options(options)
                    .with_retry(retry);
                for (key, value) in self.variables("AWS_") {
                    builder = builder.with_config(key, value);
                }
                Arc::new(builder.with_bucket_name(bucket).build().map_err(failed)?)
            }
            Provider::Google => {
                let mut builder = GoogleCloudStorageBuilder::new()
                    .with_client_options(options)
                    .with_retry(retry);
                if let Some(host) = self.settings.variable("STORAGE_EMULATOR_HOST") {
                    let scheme = if host.contains("://") { "" } else { "http://" };
                    // With no token at all, a write would ask the cloud machine for one.
                    let token = GcpCredential {
                        bearer: "emulator".to_owned(),
                    };
                    builder = builder
                        .with_base_url(&format!("{scheme}{}", host.trim_end_matches('/')))
                        .with_credentials(Arc::new(StaticCredentialProvider::new(token)));
                }
                for (key, value) in self.variables("GOOGLE_") {
                    builder = builder.with_config(key, value);
                }
                Arc::new(builder.with_bucket_name(bucket).build().map_err(failed)?)
            }
        })
    }

    /// The variables with `prefix` that `object_store` knows. Its own `from_env` would not see `Loader::environment`.
    fn variables<K: std::str::FromStr>(&self, prefix: &str) -> Vec<(K, String)> {
        let known = |(name, _): (OsString, _)| {
            let name = name.to_str()?;
            Some((
                name.to_lowercase().parse().ok()?,
                self.settings.variable(name)?,
            ))
        };
        self.settings
            .environment
            .starting_with(prefix)
            .into_iter()
            .filter_map(known)
            .collect()
    }

    /// `object_store` reads no profile, and would go on as whoever the machine is.
    fn refuse_profile(&self) -> io::Result<()> {
        let has = |name| self.settings.variable(name).is_some();
        if has("AWS_PROFILE") && !has("AWS_ACCESS_KEY_ID") && !has("AWS_SKIP_SIGNATURE") {
            let message = "`AWS_PROFILE` is not supported; set the variables that `aws configure export-credentials --format env` prints";
            return Err(io::Error::new(ErrorKind::Unsupported, message));
        }
        Ok(())
    }
}

impl Files for Buckets {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let (store, key) = self.locate(path)?;
        let body = wait(async {
            let object = store.get(&key).await.map_err(|error| match &error {
                NotFound { source, .. } if !source.to_string().contains("NoSuchBucket") => {
                    no_such_file()
                }
                NotFound { .. } => failure(&error),
                _ if error.to_string().contains("status code: 404") => {
                    io::Error::other("the lookup of credentials got 404 Not Found")
                }
                _ => failure(&error),
            })?;
            self.settings
                .body(Some(object.meta.size), object.into_stream())
                .await
        })?;
        Ok(Box::new(Cursor::new(body)))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let (store, key) = self.locate(folder)?;
        let listing = wait(async {
            store
                .list_with_delimiter(Some(&key))
                .await
                .map_err(|error| failure(&error))
        })?;
        let files = listing
            .objects
            .iter()
            .filter_map(|it| it.location.filename())
            .map(OsString::from);
        let folders = listing
            .common_prefixes
            .iter()
            .filter_map(Key::filename)
            .map(|it| format!("{it}/").into());
        Ok(files.chain(folders).collect())
    }
}
