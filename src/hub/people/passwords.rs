//! Passwords under Argon2id, and the limit on guessing them, which all replicas count together.

use std::net::IpAddr;
use std::time::Duration;

use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use sqlx::Row;
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use super::Caller;
use crate::api::access::new_secret;
use crate::api::wire::team::{PasswordChange, SignIn};
use crate::board::team::{Role, handle};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write};
use crate::hub::{Hub, now};

const LENGTHS: std::ops::RangeInclusive<usize> = 10..=1000;
const WINDOW: Duration = Duration::from_mins(15);
/// For one name from one address. Others can then still sign in under it.
const FEW_ATTEMPTS: i64 = 5;
/// For one address, and for one name.
const MANY_ATTEMPTS: i64 = 50;

/// Each hash takes 19 MiB.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// Keyboards differ in how they spell an accent.
async fn with_hasher<T: Send + 'static>(password: &str, work: impl FnOnce(&[u8]) -> T + Send + 'static) -> Result<T> {
    let (seat, password) = (HASHERS.acquire().await, password.nfkc().collect::<String>());
    let working = tokio::task::spawn_blocking(move || (work(password.as_bytes()), seat).0);
    Ok(working.await?)
}

async fn hashed(password: &str) -> Result<String> {
    let hash = |password: &[u8]| Argon2::default().hash_password_with_salt(password, &new_secret().as_bytes()[..32]);
    let hash: PasswordHash = with_hasher(password, hash).await?.expect("the salt and the parameters are fixed");
    Ok(hash.to_string())
}

pub async fn new_password(password: &str) -> Result<String> {
    if !LENGTHS.contains(&password.chars().count()) {
        let message = format!("A password has {} to {} characters", LENGTHS.start(), LENGTHS.end());
        return Err(Error::new(ErrorKind::Invalid, message, "A few unrelated words make a good one."));
    }
    hashed(password).await
}

impl Write<'_> {
    /// Ends the person's sessions, except that one.
    pub async fn set_password(&mut self, who: &Caller, hash: &str) -> Result<()> {
        sqlx::query("UPDATE people SET password = $1 WHERE name = $2")
            .bind(hash)
            .bind(&who.name)
            .execute(&mut **self)
            .await?;
        let others = sqlx::query("DELETE FROM credentials WHERE person = $1 AND id <> $2 AND expires_at IS NOT NULL");
        others.bind(&who.name).bind(&who.credential).execute(&mut **self).await?;
        let links = sqlx::query("DELETE FROM invitations WHERE person = $1 AND purpose = 'password'");
        links.bind(&who.name).execute(&mut **self).await?;
        self.note(who, "Set their password".to_owned()).await?;
        self.recheck_access().await
    }
}

impl Hub {
    /// Gives the cookie's value.
    pub async fn sign_in(&self, offer: SignIn, address: IpAddr) -> Result<String> {
        let name = handle(&offer.name).unwrap_or_default();
        let (role, checked) = self.check_password(&name, &offer.password, address).await?;
        let mut write = self.database.write().await?;
        // It may have been changed while it was checked.
        let same = sqlx::query("SELECT name FROM people WHERE name = $1 AND password = $2").bind(&name).bind(checked);
        same.fetch_optional(&mut *write).await?.ok_or_else(wrong_password)?;
        let session =
            write.begin_session(&Caller::without_credential(&name, role, format!("browser ({address})"))).await?;
        write.commit().await.map(|()| session)
    }

    pub async fn change_password(&self, by: &Caller, change: PasswordChange, address: IpAddr) -> Result<()> {
        self.check_password(&by.name, &change.old, address).await.map_err(|error| match error.kind {
            ErrorKind::Unauthorized => Error::new(ErrorKind::Invalid, "The old password is wrong", error.hint),
            _ => error,
        })?;
        let hash = new_password(&change.new).await?;
        let mut write = self.database.write().await?;
        write.set_password(by, &hash).await?;
        write.commit().await
    }

    /// An attempt counts before it is checked, so that many at once cannot pass the limit.
    async fn check_password(&self, name: &str, password: &str, address: IpAddr) -> Result<(Role, String)> {
        let pool = &self.database.pool;
        // One host has a whole IPv6 network.
        let network = match address {
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
            IpAddr::V4(address) => address.to_string(),
        };
        let subjects = [format!(" {network}"), format!("{name} {network}"), format!("{name} ")];
        for (subject, most) in subjects.iter().zip([MANY_ATTEMPTS, FEW_ATTEMPTS, MANY_ATTEMPTS]) {
            let count = sqlx::query_scalar(
                "INSERT INTO attempts VALUES ($1, 1, $2) ON CONFLICT (subject) DO UPDATE SET
                 count = CASE WHEN attempts.since < $3 THEN 1 ELSE attempts.count + 1 END,
                 since = CASE WHEN attempts.since < $3 THEN $2 ELSE attempts.since END RETURNING count",
            );
            let count = count.bind(subject).bind(now().millis()).bind(now().millis() - WINDOW.as_millis() as i64);
            if count.fetch_all(pool).await?.pop() > Some(most) {
                return Err(Error::new(
                    ErrorKind::TooMany,
                    "There have been too many wrong passwords",
                    "Try again in 15 minutes.",
                ));
            }
        }
        let query = sqlx::query(
            "SELECT role, password FROM people WHERE name = $1 AND removed_at IS NULL AND password IS NOT NULL",
        );
        let Some(row) = query.bind(name).fetch_optional(pool).await? else {
            // It takes as long as for a name that exists.
            return hashed(password).await.and(Err(wrong_password()));
        };
        let stored: String = row.try_get("password")?;
        let hash = stored.clone();
        if !with_hasher(password, move |password| Argon2::default().verify_password(password, hash.as_str()).is_ok())
            .await?
        {
            return Err(wrong_password());
        }
        let [of_address, own, of_name] = &subjects;
        let forgive = "UPDATE attempts SET count = CASE WHEN subject = $1 THEN 0 ELSE count - 1 END WHERE subject IN ($1, $2, $3)";
        sqlx::query(forgive).bind(own).bind(of_address).bind(of_name).execute(pool).await?;
        Ok((row.word("role")?, stored))
    }
}

fn wrong_password() -> Error {
    Error::new(
        ErrorKind::Unauthorized,
        "The name or the password is wrong",
        "An admin can give you a link that sets a new one.",
    )
}
