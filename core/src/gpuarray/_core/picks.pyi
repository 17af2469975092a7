from typing import final

@final
class Picks: ...
