//! Routes for paired devices.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{RETRY_AFTER, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use qrcode::QrCode;
use qrcode::render::svg;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::request::{Person, PersonAtMachine};
use crate::api::access::{Access, DeviceTokens, MISS_WINDOW, Miss, PAIRING_PAGE, hash, new_secret};
use crate::api::backend::SharedBackend;
use crate::api::caller::Sender;
use crate::api::wire::devices::{Device, DeviceChange, NewDevice, Pairing, PairingCode};
use crate::board::Request;
use crate::error::{Error, ErrorKind, Result};

/// A command that runs with no server has none.
type Serving = Option<Extension<Arc<Access>>>;

pub fn routes() -> OpenApiRouter<SharedBackend> {
    OpenApiRouter::new()
        .routes(routes!(list_devices, pair_device))
        .routes(routes!(rename_device, revoke_device))
        .routes(routes!(get_pairing))
        .routes(routes!(create_pairing_code))
}

fn tokens(serving: &Serving) -> Result<&DeviceTokens> {
    let refuse = |message, hint| Error::new(ErrorKind::Conflict, message, hint);
    let hint = "Start it with `andon serve`, and then pair in another terminal or in the page's settings.";
    let access = serving.as_ref().ok_or_else(|| refuse("andon is not running, so no device could reach it", hint))?;
    let hint = "In config.toml, set public_url to the https address of a proxy such as Tailscale Serve, or set listen, \
        tls_cert and tls_key. Then start andon again.";
    access.devices.as_ref().ok_or_else(|| refuse("The server has no address that a device could reach", hint))
}

/// Say whether devices can be paired
#[utoipa::path(get, path = "/api/pairing",
    responses((status = OK, body = Pairing, description = "The public address, and who asks"), (status = "default", body = Error, description = "A failure")))]
async fn get_pairing(serving: Serving, sender: Option<Extension<Sender>>) -> Json<Pairing> {
    Json(Pairing {
        public_url: tokens(&serving).ok().map(|tokens| tokens.public_url.clone()),
        this_device: match sender {
            Some(Extension(Sender::Device { device, .. })) => Some(device.id),
            _ => None,
        },
    })
}

/// Make a code that pairs one device
///
/// It lasts five minutes. Only a person at the machine may ask for one.
#[utoipa::path(post, path = "/api/pairing/codes",
    responses((status = OK, body = PairingCode, description = "The code"), (status = "default", body = Error, description = "A failure")))]
async fn create_pairing_code(_: PersonAtMachine, serving: Serving) -> Result<Json<PairingCode>> {
    let tokens = tokens(&serving)?;
    let code = tokens.codes().issue(jiff::Timestamp::now().into());
    let url = format!("{}{PAIRING_PAGE}#{}", tokens.public_url, code.text());
    let picture = QrCode::new(&url).map_err(|cause| Error::new(ErrorKind::Invalid, cause, "Shorten public_url."))?;
    let qr_svg = picture.render::<svg::Color>().build();
    Ok(Json(PairingCode { url, code: code.text(), expires_at: code.expires_at, qr_svg }))
}

/// Pair the device that calls
///
/// At the public address this needs no token. The device's own comes as a cookie, whose value is also good as a bearer
/// token. After 10 wrong codes in a minute, the answer is 429.
#[utoipa::path(post, path = "/api/devices", request_body = NewDevice, security(()),
    responses((status = OK, body = Device, description = "The device"), (status = "default", body = Error, description = "A failure")))]
async fn pair_device(
    State(backend): State<SharedBackend>,
    serving: Serving,
    request: Request,
    Json(NewDevice { code, name }): Json<NewDevice>,
) -> Result<Response> {
    let tokens = tokens(&serving)?;
    let taken = tokens.codes().take(&code, jiff::Timestamp::now().into());
    let code = match taken {
        Ok(code) => code,
        Err(Miss::Wrong) => {
            let hint = "A code lasts five minutes and pairs one device. `andon pair` makes another.";
            return Err(Error::new(ErrorKind::Forbidden, "That code is wrong, used or too old", hint));
        }
        Err(Miss::TooMany) => {
            let hint = "Wait a minute, or make a new code with `andon pair`.";
            let error = Error::new(ErrorKind::TooMany, "Too many wrong codes were tried", hint);
            let wait = [(RETRY_AFTER, MISS_WINDOW.as_secs().to_string())];
            return Ok((StatusCode::TOO_MANY_REQUESTS, wait, Json(error)).into_response());
        }
    };
    let token = new_secret();
    let device =
        backend.add_device(name, hash(&token), request).await.inspect_err(|_| tokens.codes().put_back(code))?;
    Ok(([(SET_COOKIE, tokens.cookie(&token))], Json(device)).into_response())
}

/// List the paired devices
#[utoipa::path(get, path = "/api/devices",
    responses((status = OK, body = Vec<Device>, description = "The oldest first"), (status = "default", body = Error, description = "A failure")))]
async fn list_devices(State(backend): State<SharedBackend>) -> Result<Json<Vec<Device>>> {
    backend.devices().await.map(Json)
}

/// Rename a device
#[utoipa::path(post, path = "/api/devices/{device}", request_body = DeviceChange,
    responses((status = OK, body = Device, description = "The device now"), (status = "default", body = Error, description = "A failure")))]
async fn rename_device(
    State(backend): State<SharedBackend>,
    Path(device): Path<String>,
    Person(request): Person,
    Json(change): Json<DeviceChange>,
) -> Result<Json<Device>> {
    backend.rename_device(device, change.name, request).await.map(Json)
}

/// Revoke a device's token, and cut its WebSockets
#[utoipa::path(delete, path = "/api/devices/{device}",
    responses((status = OK, body = Device, description = "The device as it was"), (status = "default", body = Error, description = "A failure")))]
async fn revoke_device(
    State(backend): State<SharedBackend>,
    Path(device): Path<String>,
    Person(request): Person,
    serving: Serving,
) -> Result<Json<Device>> {
    // In a task of its own, so that the sockets are cut even if the caller hangs up.
    let revoking = tokio::spawn(async move {
        let device = backend.revoke_device(device, request).await?;
        if let Ok(tokens) = tokens(&serving) {
            tokens.cut_sockets_of(&device);
        }
        Ok(Json(device))
    });
    revoking.await.map_err(|cause| Error::new(ErrorKind::Unavailable, cause, "See `andon device list`."))?
}
