from typing import final

@final
class Variant: ...

@final
class Typing: ...

class KernelCall:
    @property
    def nin(self) -> int:
        """The number of inputs."""
    @property
    def nout(self) -> int:
        """The number of outputs."""
    @property
    def nargs(self) -> int:
        """The number of inputs and outputs together."""
    def _declare(self, nin: int, roles: bytes) -> None: ...
