from caspo.core.running import run_coroutine


def test_a_result_is_never_spelled_out():
    spelled = []

    class Large:
        def __repr__(self):
            spelled.append(self)
            return "large"

    async def work():
        return Large()

    assert isinstance(run_coroutine(work()), Large) and not spelled
