"""A row's question, with the system turn and the earlier turns that go before it."""

from contextlib import suppress
from dataclasses import replace

from caspo.core.records import Turn
from caspo.data.chats import Chat, chat_in
from caspo.data.fields import Broken, Values, agreed, cells_of, no_column, text_in, text_of
from caspo.data.names import CHATS, plain
from caspo.recipe.data import Columns


def _turns_beside(values: Values, question: str) -> list[Turn]:
    """A row may have its question in one column, and the whole chat that asks it in another."""
    for column, cell in values.items():
        if plain(column) in (*CHATS, "prompt"):
            with suppress(Broken):  # the question does not depend on this column
                if (chat := chat_in(cell, column)) and question in chat.question:
                    return chat.earlier
    return []


def _asked(values: Values, columns: Columns) -> Chat:
    cells = cells_of(values, columns, "question")
    # Beside `code`, `input` is a program's argument.
    if not cells or (columns.question is None and cells[0][0] == "input" and "code" in values):
        raise no_column("no column is named like a question", "question", values)
    chats = {column: chat for column, cell in cells if (chat := chat_in(cell, column))}
    texts = {column: text_of(chats[column].question if column in chats else cell, column) for column, cell in cells}
    if not (question := agreed(texts, "question")):
        raise Broken(f"the question ({cells[0][0]!r}) is empty. Fill it in or remove the row")
    if chats:
        return replace(next(iter(chats.values())), question=question)
    if plain(cells[0][0]) in CHATS and question.startswith("["):
        raise Broken(f"{cells[0][0]!r} is not a chat. Give a list of turns in JSON, each with a role and its content")
    return Chat(_turns_beside(values, question) if columns.question is None else [], question, "")


def question_of(values: Values, columns: Columns) -> Chat:
    chat = _asked(values, columns)
    if (system := text_in(values, columns, "system")) and all(turn.role != "system" for turn in chat.earlier):
        chat = replace(chat, earlier=[Turn("system", system), *chat.earlier])
    if columns.question is not None and columns.context is None:
        return chat
    context = text_in(values, columns, "context")
    if chat.question.startswith(context):
        return chat
    return replace(chat, question=context + ("\n\n" if "\n" in context else " ") + chat.question)
