// Solves Surveillance in the usual way, by trying each camera's distinct turns on a copy of the board.
#include <algorithm>
#include <array>
#include <iostream>
#include <vector>

using Board = std::array<std::array<int, 8>, 8>;
struct Camera { int row, column, kind; };

const int SEEN = 7, WALL = 6;
const int DOWN[] = {-1, 0, 1, 0}, ACROSS[] = {0, 1, 0, -1};
const std::vector<int> LENSES[] = {{}, {0}, {0, 2}, {0, 1}, {0, 1, 2}, {0, 1, 2, 3}};
const int TURNS[] = {0, 4, 2, 4, 4, 1};

int rows, columns;
std::vector<Camera> cameras;

void look(Board &board, const Camera &camera, int way) {
    int row = camera.row, column = camera.column;
    while (row >= 0 && row < rows && column >= 0 && column < columns && board[row][column] != WALL) {
        if (board[row][column] == 0) board[row][column] = SEEN;
        row += DOWN[way], column += ACROSS[way];
    }
}

int fewest_blind(const Board &board, size_t next) {
    if (next == cameras.size()) {
        int blind = 0;
        for (int row = 0; row < rows; row++) blind += std::count(&board[row][0], &board[row][0] + columns, 0);
        return blind;
    }
    const Camera &camera = cameras[next];
    int fewest = rows * columns;
    for (int turn = 0; turn < TURNS[camera.kind]; turn++) {
        Board watched = board;
        for (int lens : LENSES[camera.kind]) look(watched, camera, (lens + turn) % 4);
        fewest = std::min(fewest, fewest_blind(watched, next + 1));
    }
    return fewest;
}

int main() {
    Board board{};
    std::cin >> rows >> columns;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            int &cell = board[row][column];
            std::cin >> cell;
            if (cell != 0 && cell != WALL) cameras.push_back({row, column, cell});
        }
    }
    std::cout << fewest_blind(board, 0) << '\n';
}
