"""Solves the Surveillance board on standard input with OR-Tools' CP-SAT, at 8 workers.

Prints the fewest blind spots, and then the seconds that the solver took, without the making of the model.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

from ortools.sat.python import cp_model

# A cell's place is a complex number, so that a quarter-turn is a multiplication by 1j.
LENSES: dict[str, list[complex]] = {
    "1": [1],
    "2": [1, -1],
    "3": [1, 1j],
    "4": [1, 1j, -1],
    "5": [1, 1j, -1, -1j],
}
Board = dict[complex, str]


def ray(board: Board, place: complex, step: complex) -> Iterator[complex]:
    while board.get(place := place + step, "6") != "6":
        if board[place] == "0":
            yield place


def useful_turns(board: Board, camera: complex) -> list[set[complex]]:
    """What the camera sees at each turn, leaving out those that another turn contains."""
    kept: list[set[complex]] = []
    for turn in (1, 1j, -1, -1j):
        seen = {cell for lens in LENSES[board[camera]] for cell in ray(board, camera, lens * turn)}
        if not any(seen <= other for other in kept):
            kept = [other for other in kept if not other <= seen] + [seen]
    return kept


def main() -> None:
    _, width, *cells = sys.stdin.read().split()
    board = {complex(*divmod(index, int(width))): cell for index, cell in enumerate(cells)}
    model = cp_model.CpModel()
    seen_by: dict[complex, list[cp_model.IntVar]] = defaultdict(list)
    for camera in (place for place, cell in board.items() if cell in LENSES):
        turns = [(model.new_bool_var("turn"), seen) for seen in useful_turns(board, camera)]
        model.add_exactly_one(is_chosen for is_chosen, _ in turns)
        for is_chosen, seen in turns:
            for cell in seen:
                seen_by[cell].append(is_chosen)
    is_blind = {cell: model.new_bool_var("blind") for cell in seen_by}
    for cell, choices in seen_by.items():
        model.add_bool_or([is_blind[cell], *choices])
    model.minimize(sum(is_blind.values()) + cells.count("0") - len(seen_by))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8
    solver.parameters.max_time_in_seconds = 120
    if solver.solve(model) != cp_model.OPTIMAL:
        sys.exit("CP-SAT proved no answer in two minutes")
    print(round(solver.objective_value), solver.wall_time)


if __name__ == "__main__":
    main()
