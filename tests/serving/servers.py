"""A real server on loopback, on a thread of this process."""

import threading
import time
from contextlib import contextmanager

import openai

from caspo.serving.app import open_server
from caspo.serving.settings import ServerSettings

QUESTION = [{"role": "user", "content": "A cook has 12 eggs. He buys 3 eggs. How many eggs does the cook have now?"}]


@contextmanager
def serving(model, *overrides, **settings):
    with open_server(ServerSettings(str(model), overrides=overrides, port=0, poll_seconds=0.02, **settings)) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.http.should_exit = True
            thread.join()


def client_of(server, key="any"):
    return openai.OpenAI(base_url=server.url, api_key=key, max_retries=0, timeout=60)


def ask(client, messages=QUESTION, stream=False, **body):
    return client.chat.completions.create(model="gpt-4o", messages=messages, stream=stream, extra_body=body)


def eventually(look):
    deadline = time.monotonic() + 60
    while not look():
        assert time.monotonic() < deadline
        time.sleep(0.005)
