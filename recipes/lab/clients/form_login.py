"""Posts a login form, given as its URL and then names and values, and prints the page that it ends on."""
import sys
import requests

url, *fields = sys.argv[1:]
print(requests.post(url, data=dict(zip(fields[::2], fields[1::2]))).text)
