import gc
import sys


def main() -> None:
    # Importing makes many objects and no garbage, so collections would only delay the first move.
    gc.set_threshold(20_000)

    from turnkeeper_engines.builtin import answer
    from turnkeeper_engines.protocol import serve

    serve(answer, sys.stdin.buffer, sys.stdout.buffer)


main()
