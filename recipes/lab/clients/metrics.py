"""An application that sends each of its counters and timings to statsd."""
import random, sys, time
from statsd import StatsClient

host, port, rate = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
statsd = StatsClient(host, port, prefix="shop", ipv6=":" in host)
while True:
    page = random.choice(["home", "cart", "search.results", "checkout.payment"])
    statsd.incr(f"{page}.requests")
    for part in ["database", "cache", "render", "total"]:
        statsd.timing(f"{page}.{part}", random.expovariate(0.05))
    time.sleep(random.expovariate(rate / 5))
