//! The web board, built into the binary.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use rust_embed::Embed;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use crate::error::{Error, ErrorKind};

#[derive(Embed)]
#[folder = "web/dist"]
struct Bundle;

pub fn service(is_hub: bool) -> MethodRouter {
    let compression = CompressionLayer::new().quality(CompressionLevel::Precise(5));
    any(async move |method, uri, headers| serve(is_hub, method, uri, headers)).layer(compression)
}

/// The page does its own routing, so any path that is not a file gets `index.html`.
fn serve(is_hub: bool, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().trim_start_matches('/');
    let file = Bundle::get(if path.contains('.') { path } else { "index.html" });
    let Some(file) = file.filter(|_| matches!(method, Method::GET | Method::HEAD) && !path.starts_with("api/")) else {
        return Error::new(ErrorKind::NotFound, "There is no such route", "/api/openapi.json lists them.")
            .into_response();
    };
    // File names are fixed, so the browser must ask each time whether one changed.
    let tag = format!("\"{}{}\"", hex::encode(&file.metadata.sha256_hash()[..12]), u8::from(is_hub));
    if headers.get(IF_NONE_MATCH).is_some_and(|known| known == tag.as_str()) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    let headers =
        [(CONTENT_TYPE, file.metadata.mimetype().to_owned()), (ETAG, tag), (CACHE_CONTROL, "no-cache".to_owned())];
    if is_hub && file.metadata.mimetype() == "text/html" {
        return (headers, String::from_utf8_lossy(&file.data).replacen("<html", "<html data-hub", 1)).into_response();
    }
    (headers, file.data).into_response()
}
