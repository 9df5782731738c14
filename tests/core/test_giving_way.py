import asyncio

import pytest

from lsp_server.base.giving_way import RightOfWay
from tests.support.core import project_in


def test_background_work_waits_until_the_last_request_ends_even_by_failing(make_repo):
    snapshot, right_of_way, done = project_in(make_repo({})).snapshot, RightOfWay(), []

    async def work(name):
        await asyncio.to_thread(snapshot.derive, name, lambda _: done.append(name))

    async def main():
        with right_of_way.heeded():
            background = asyncio.create_task(work("background"))
        with pytest.raises(KeyError), right_of_way.taken():
            with right_of_way.taken():
                await work("first")
            await asyncio.sleep(0.05)
            await work("second")
            raise KeyError
        await background

    asyncio.run(main())
    assert done == ["first", "second", "background"]
