"""Many users behind one address, each of whom keeps a connection: in a long poll, or idle between requests."""
import asyncio, random, sys
import aiohttp

url, style = sys.argv[1:3]
users, wait, arrival = map(float, sys.argv[3:])


async def user():
    await asyncio.sleep(random.uniform(0, arrival))
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(keepalive_timeout=600)) as session:
        while True:
            pause = wait * random.uniform(0.8, 1.2)
            path = f"/app/poll?wait={pause:.1f}" if style == "long-polls" else "/app/health"
            try:
                async with session.get(url + path) as response:
                    await response.read()
            except aiohttp.ClientError:
                await asyncio.sleep(1)
            if style != "long-polls":
                await asyncio.sleep(pause)


async def main():
    await asyncio.gather(*(user() for _ in range(int(users))))


asyncio.run(main())
