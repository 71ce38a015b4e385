import pytest
from hypothesis import given
from hypothesis import strategies as st

from caspo.method.steps import split, step_ends
from caspo.recipe.schema import StepSettings

PIECES = st.lists(st.sampled_from(["a", " b", "\n", "\n\n", ".\n\n", " ", "$$", "\\", "[", "]", "```", "# ", ""]))
SETTINGS = st.builds(StepSettings, delimiter=st.sampled_from(["line", "blank-line"]), max_tokens=st.integers(2, 20))


def texts(pieces, **settings):
    return ["".join(pieces[span]) for span in split(list(pieces), StepSettings(**settings))]


@given(PIECES, SETTINGS)
def test_slices_add_up_to_the_sampled_ids_and_none_is_empty_or_too_long(pieces, settings):
    ids = list(range(len(pieces)))
    slices = [ids[span] for span in split(pieces, settings)]
    assert [token for part in slices for token in part] == ids
    assert all(0 < len(part) <= settings.max_tokens for part in slices)


@given(PIECES, PIECES, SETTINGS)
def test_later_tokens_never_move_an_earlier_end(pieces, more, settings):
    assert list(step_ends(pieces, settings)) == [
        end for end in step_ends(pieces + more, settings) if end <= len(pieces)
    ]


@pytest.mark.parametrize(
    "steps",
    [
        ["One\nstill one\n\n", "Two"],
        ["One\r\n \r\n", "Two"],
        ["So\n$$\nx\n\ny\n$$\n\n", "Two"],
        ["So\n\\[\nx \\\\[2pt]\n\ny\n\\]\n\n", "Two"],
        ["\\begin{align*}\nx\n\n\\begin{cases}\n\\end{cases}\n\ny\\end{align*}\n\n", "Two"],
        ["```python\nx = '$$'\n\ny\n```\n\n", "Two"],
        ["It costs \\$$5$.\n\n", "Two"],
        ["## Step 1\n\nOne\n\n", "**Step 2:**\n\n---\n\nTwo\n\n", "**x = 5**\n\n", "Three"],
        ["\n\nOne\n\n", "\nTwo\n\n\n"],
    ],
)
def test_steps_end_at_blank_lines_outside_blocks_and_headings_join_the_next(steps):
    assert texts("".join(steps)) == steps


def test_lines_as_steps_with_the_end_token_in_the_last():
    spans = split(["a", "\n", "\n", "b", "\n", ""], StepSettings(delimiter="line"))
    assert spans == [slice(0, 2), slice(2, 6)]


def test_a_model_that_never_writes_the_delimiter_still_gives_steps():
    assert texts("abcdefg", max_tokens=3) == ["abc", "def", "g"]
