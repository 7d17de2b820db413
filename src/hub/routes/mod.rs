//! The hub's routes. None can be added without saying who may use it, and the OpenAPI document says the same.

mod access;
mod cards;
mod driving;
mod guard;
mod link;
mod live;
mod reports;
mod team;

use axum::extract::Request;
use axum::handler::Handler;
use axum::middleware::{self, Next};
use axum::routing::{MethodFilter, MethodRouter, on};
use axum::{Extension, Json, Router};
use utoipa::openapi::extensions::Extensions;
use utoipa::openapi::{HttpMethod, OpenApi, Paths};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use self::guard::Gate;
use super::Shared;
use crate::api::{self, add_security_headers, page};

struct Routes {
    router: OpenApiRouter<Shared>,
    of_machine: Paths,
}

impl Routes {
    /// A route that only a hub has.
    fn own(mut self, gate: Gate, (schemas, mut paths, handlers): UtoipaMethodRouter<Shared>) -> Self {
        for item in paths.paths.values_mut() {
            for operation in [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten() {
                operation.extensions = Some(Extensions::from_iter([("x-andon-role", gate.name())]));
                operation.security = (gate == Gate::Anyone).then(Vec::new);
            }
        }
        let check = middleware::from_fn(move |request: Request, next: Next| gate.pass(request, next));
        self.router = self.router.routes((schemas, paths, handlers.route_layer(check)));
        self
    }

    /// One that is described as a machine's is. `request` is such as `GET /api/cards`.
    fn like_machine<H: Handler<T, Shared>, T: 'static>(self, gate: Gate, request: &str, handler: H) -> Self {
        let (method, filter, path) = match request.split_once(' ') {
            Some(("GET", path)) => (HttpMethod::Get, MethodFilter::GET, path),
            Some(("POST", path)) => (HttpMethod::Post, MethodFilter::POST, path),
            Some(("DELETE", path)) => (HttpMethod::Delete, MethodFilter::DELETE, path),
            _ => unreachable!("{request} has no method"),
        };
        let operation =
            self.of_machine.get_path_operation(path, method.clone()).expect("a machine has this route").clone();
        let (mut paths, handlers): (_, MethodRouter<Shared>) = (Paths::new(), on(filter, handler));
        paths.add_path_operation(path, vec![method], operation);
        self.own(gate, (Vec::new(), paths, handlers))
    }
}

fn all() -> OpenApiRouter<Shared> {
    let mut document = api::openapi();
    let of_machine = std::mem::take(&mut document.paths);
    let parts = [access::add, cards::add, driving::add, link::add, live::add, reports::add, team::add];
    parts
        .into_iter()
        .fold(Routes { router: OpenApiRouter::with_openapi(document), of_machine }, |routes, add| add(routes))
        .router
}

pub fn openapi() -> OpenApi {
    all().into_openapi()
}

pub fn app(hub: Shared) -> Router {
    let document = axum::routing::get(async || Json(openapi()));
    let document = document
        .route_layer(middleware::from_fn(async |request: Request, next: Next| Gate::VIEWER.pass(request, next).await));
    let routes = Router::from(all()).route("/api/openapi.json", document).with_state(hub.clone());
    api::routes::with_limits(routes)
        .fallback_service(page::service(true))
        .layer(middleware::from_fn_with_state(hub.clone(), guard::watch_door))
        .layer(Extension(hub))
        .layer(middleware::map_response(add_security_headers))
}
