"""Opens connections at a steady rate and says nothing on them. Each is closed after `hold` seconds."""
import asyncio, sys, time

host, port = sys.argv[1], int(sys.argv[2])
rate, hold = map(float, sys.argv[3:])


async def connect():
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), 3)
        await asyncio.sleep(hold)
        writer.close()
    except (OSError, asyncio.TimeoutError):
        pass


async def main():
    start, tasks = time.time(), []
    while True:
        tasks.append(asyncio.create_task(connect()))
        await asyncio.sleep(start + len(tasks) / rate - time.time())


asyncio.run(main())
