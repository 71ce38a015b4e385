"""`caspo serve` as a process of its own."""

import os
import subprocess
import sys

import openai

from tests.serving.servers import ask


def test_sigterm_lets_a_request_finish_and_exits_cleanly(tiny_model):
    command = [sys.executable, "-m", "caspo", "serve", "--model", tiny_model, "--port=0", "--set=prompt={question}"]
    environment = os.environ | {"CASPO_API_KEY": "secret"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            client = openai.OpenAI(base_url=server.stdout.readline().strip(), api_key="secret", max_retries=0)
            stream = ask(client, stream=True, strategy="self-consistency", max_tokens=400)
            next(stream)
        finally:
            server.terminate()
        *_, last = stream
    assert (last.caspo["paths"], server.returncode) == (10, 0)
