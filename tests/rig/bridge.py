#!/usr/bin/env python3
"""Forward a Unix socket to a loopback port, so that a server inside the sandbox can be reached from outside."""

import argparse
import asyncio
from contextlib import closing, suppress


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


async def serve(path: str, port: int, outward: bool) -> None:
    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            opening = asyncio.open_unix_connection(path) if outward else asyncio.open_connection("127.0.0.1", port)
            from_server, to_server = await opening
            await asyncio.gather(copy(reader, to_server), copy(from_server, writer))

    starting = asyncio.start_server(forward, "127.0.0.1", port) if outward else asyncio.start_unix_server(forward, path)
    server = await starting
    print("bridging", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("socket", help="put it under the home folder")
    parser.add_argument("port", type=int)
    parser.add_argument("--outward", action="store_true", help="the other way: from the port to the socket")
    options = parser.parse_args()
    asyncio.run(serve(options.socket, options.port, options.outward))
