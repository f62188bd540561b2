"""An application's workers on a pool of connections to a database or a cache, retrying after every error."""
import random, sys, threading, time
from urllib.parse import urlsplit

url = sys.argv[1]
size, pause, retry_after, lifetime, seconds = map(float, sys.argv[2:])
size = int(size)

if url.startswith("redis"):
    import redis

    pool = redis.ConnectionPool.from_url(url, socket_timeout=4)

    def query(key):
        redis.Redis(connection_pool=pool).pipeline().get(key).set(key, "x" * random.randrange(900)).execute()

elif url.startswith("memcached"):
    from pymemcache.client.base import PooledClient

    cache = PooledClient((urlsplit(url).hostname, urlsplit(url).port), connect_timeout=4, timeout=4)

    def query(key):
        cache.get(key) or cache.set(key, "x" * random.randrange(1, 900))

else:
    from sqlalchemy import create_engine, text

    waits = {"read_timeout": 4} if url.startswith("mysql") else {"tcp_user_timeout": 4000}
    engine = create_engine(url, pool_size=size, pool_recycle=lifetime, connect_args={"connect_timeout": 6, **waits})

    def query(key):
        with engine.connect() as connection:
            connection.execute(text("select :key, repeat('x', :n)"), {"key": key, "n": random.randrange(900)}).all()


outcomes = []
end = time.time() + seconds


def work():
    while time.time() < end:
        try:
            query(f"item:{random.randrange(500)}")
            outcomes.append(True)
            wait = random.expovariate(1 / pause)
        except Exception:
            outcomes.append(False)
            wait = retry_after
        time.sleep(max(0, min(wait, end - time.time())))


workers = [threading.Thread(target=work) for _ in range(size)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print("worked", outcomes.count(True), "failed", outcomes.count(False))
