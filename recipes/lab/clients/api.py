"""Calls a JSON API at a steady rate, on connections that are kept alive or on a new one each time."""
import random, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
import requests

url, keep_alive = sys.argv[1], sys.argv[2] == "true"
rate, missing_share, seconds = map(float, sys.argv[3:])
own = threading.local()


def call():
    if not (keep_alive and hasattr(own, "session")):
        own.session = requests.Session()
    order = f"{url}/app/orders/{random.randrange(1000) + 1000 * (random.random() < missing_share)}"
    if random.random() < 0.2:
        own.session.post(order, json={"item": "lamp", "note": "x" * random.randrange(400)}, timeout=10)
    else:
        own.session.get(order, timeout=10)


start = time.time()
with ThreadPoolExecutor(32) as pool:
    for sent in range(int(rate * seconds)):
        time.sleep(max(0, start + sent / rate - time.time()))
        pool.submit(call)
