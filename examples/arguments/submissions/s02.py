import sys

try:
    with open(sys.argv[2] if len(sys.argv) > 2 else 0) as file:
        print("".join(file.readlines()[: int(sys.argv[1])]), end="")
except OSError:
    print("cannot open", sys.argv[2], file=sys.stderr)
