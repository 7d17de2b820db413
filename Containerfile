# A team's hub. docs/hub.md says how to run it.
FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs README.md ./
COPY migrations migrations
COPY src src
COPY web/dist web/dist
RUN cargo build --release --locked --bin andon

FROM docker.io/library/debian:bookworm-slim
RUN useradd --uid 10001 --home-dir /data andon && install -d -o andon -m 700 /data
COPY --from=build /source/target/release/andon /usr/local/bin/andon
USER 10001
ENV ANDON_HOME=/data
VOLUME /data
EXPOSE 2637
ENTRYPOINT ["andon", "hub", "serve", "--listen", "0.0.0.0"]
