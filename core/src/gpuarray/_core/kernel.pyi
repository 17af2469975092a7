from typing import Any, final

SKELETONS: tuple[str, ...]

@final
class Kernel:
    def __init__(self, loaded: Any) -> None: ...

@final
class Site:
    def deliver(self, loaded: Any) -> None: ...

def kernels_in_use() -> dict[Any, bool]: ...
def forget_kernels() -> None: ...
