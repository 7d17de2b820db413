//! The certificate and its key. They are read for each handshake, so a renewal needs no restart.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{self, ServerConfig};
use webpki::EndEntityCert;

use crate::config::user_file;
use crate::error::{Error, ErrorKind, Result};

pub struct Tls {
    files: Files,
    current: Mutex<Loaded>,
}

struct Files {
    certificate: PathBuf,
    key: PathBuf,
}

struct Loaded {
    /// What the files held when they were last read, be it good or not.
    texts: Result<[String; 2]>,
    certificate: CertificateDer<'static>,
    acceptor: TlsAcceptor,
}

impl Tls {
    pub fn load(certificate: Option<PathBuf>, key: Option<PathBuf>) -> Result<Option<Self>> {
        let files = match (certificate, key) {
            (Some(certificate), Some(key)) => Files { certificate, key },
            (None, None) => return Ok(None),
            _ => {
                let hint = "Set both. They may name one file that holds the certificate and the key.";
                return Err(Error::new(ErrorKind::Invalid, "Only one of tls_cert and tls_key is set", hint));
            }
        };
        Ok(Some(Self { current: Mutex::new(files.parse(files.read()?)?), files }))
    }

    /// A renewal writes one file after the other, so the last good pair stays until there is a new one.
    pub fn acceptor(&self) -> TlsAcceptor {
        let (texts, mut current) = (self.files.read(), self.current());
        if texts != current.texts {
            current.texts = texts.clone();
            match texts.and_then(|texts| self.files.parse(texts)) {
                Ok(renewed) => *current = renewed,
                Err(error) => tracing::warn!("{error}. The last good certificate stays in use."),
            }
        }
        current.acceptor.clone()
    }

    pub fn is_for(&self, host: &str) -> bool {
        let Ok(name) = ServerName::try_from(host.trim_matches(['[', ']'])) else { return false };
        let current = self.current();
        EndEntityCert::try_from(&current.certificate)
            .is_ok_and(|own| own.verify_is_valid_for_subject_name(&name).is_ok())
    }

    /// `localhost` comes last, since no other device can use it.
    pub fn first_name(&self) -> Option<String> {
        let current = self.current();
        let certificate = EndEntityCert::try_from(&current.certificate).ok()?;
        let names = certificate.valid_dns_names().filter(|name| !name.starts_with('*'));
        names.min_by_key(|name| *name == "localhost").map(str::to_owned)
    }

    fn current(&self) -> MutexGuard<'_, Loaded> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    fn read(&self) -> Result<[String; 2]> {
        let read = |path: &Path| match user_file::read(path) {
            Ok(Some(text)) => {
                let lines = text.trim_start_matches(user_file::BYTE_ORDER_MARK).lines().map(str::trim);
                Ok(lines.flat_map(|line| [line, "\n"]).collect())
            }
            Ok(None) => Err(unusable(path, "does not exist")),
            Err(error) if error.kind == ErrorKind::Invalid => Err(unusable(path, "is not in PEM form")),
            Err(error) => Err(error),
        };
        Ok([read(&self.certificate)?, read(&self.key)?])
    }

    fn parse(&self, texts: [String; 2]) -> Result<Loaded> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(texts[0].as_bytes())
            .collect::<std::result::Result<_, _>>()
            .unwrap_or_default();
        let certificate = chain.first().ok_or_else(|| unusable(&self.certificate, "holds no certificate"))?.clone();
        let key = PrivateKeyDer::from_pem_slice(texts[1].as_bytes())
            .map_err(|_| unusable(&self.key, "holds no private key, or one with a passphrase"))?;
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
        let config = config.map_err(|cause| match cause {
            rustls::Error::InconsistentKeys(_) => unusable(
                &self.key,
                format!("is not the key of the first certificate in {}", self.certificate.display()),
            ),
            rustls::Error::InvalidCertificate(cause) => {
                unusable(&self.certificate, format!("holds a certificate that cannot be used: {cause}"))
            }
            cause => unusable(&self.key, format!("holds a key that cannot be used: {cause}")),
        })?;
        Ok(Loaded { texts: Ok(texts), certificate, acceptor: Arc::new(config).into() })
    }
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    let hint = "tls_cert is a PEM file with the certificate and then its issuers. tls_key is a PEM file with its key.";
    Error::new(ErrorKind::Invalid, format!("{} {cause}", path.display()), hint)
}
