#!/usr/bin/env python3
"""Trains a PyTorch twin at batch 64 on random rows, and prints its rows a second with its default threads and with one.

usage: neural-peer.py JSON      with the keys inputs, classes, architecture, loss and seconds
"""
import json
import sys
import time
from pathlib import Path

import torch

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent.parent / "test/learn/neural/fixtures"))
from twins import loss_of, twin

BATCH, ROWS, WARM_UP_STEPS = 64, 32768, 20


def rows_a_second(threads, inputs, classes, architecture, loss, seconds):
    torch.set_num_threads(threads)
    torch.manual_seed(1)
    x, y = torch.randn(ROWS, inputs), torch.randint(classes, (ROWS,))
    net = twin(inputs, classes, **architecture)
    adam = torch.optim.Adam(net.parameters(), fused=True)
    batches = torch.randperm(ROWS).split(BATCH)

    def step(number):
        batch = batches[number % len(batches)]
        adam.zero_grad()
        loss_of(net(x[batch]), y[batch], **loss).backward()
        adam.step()

    for number in range(WARM_UP_STEPS):
        step(number)
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        step(steps)
        steps += 1
    return steps * BATCH / (time.perf_counter() - start)


THREADS = {"default": torch.get_num_threads(), "single": 1}
print(json.dumps({name: rows_a_second(count, **json.loads(sys.argv[1])) for name, count in THREADS.items()}))
