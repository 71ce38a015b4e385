import threading
from types import SimpleNamespace

from caspo.cluster.relay import _Follower

FIRST, SECOND = b"2027-01-04T16:55:08.990000000Z one\n", b"2027-01-04T16:55:09.055000000Z two\n"
KUBELETS = b'failed to try resolving symlinks in path "/var/log/pods/main/0.log": no such file or directory'


def test_a_stream_that_is_opened_again_repeats_nothing_and_the_kubelets_own_words_hide_nothing(capsys):
    streams = iter([[FIRST, KUBELETS], [FIRST, SECOND]])
    core = SimpleNamespace(read_namespaced_pod_log=lambda *_, **__: next(streams))
    follower = _Follower(SimpleNamespace(core=core, namespace="team"), "pod", "[1] ", threading.Event())
    for is_over in (False, True):
        follower.open(is_over)
        follower.thread.join()
    assert capsys.readouterr().err == "[1] one\n[1] two\n"
