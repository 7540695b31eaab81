/* ---- The solver: one strategy, with the judge on stdin and stdout. ---- */

int main(void) {
    take_stdout();
    call(SOLVE, LITERAL(""));
    struct pollfd room = {output, POLLOUT, 0};
    while (send_queue()) poll(&room, 1, -1);
    if (outcome.status != DONE) fprintf(stderr, "%s\n", message.start);
    /* As in the runner, giving up is a wrong answer and no crash. */
    return outcome.status > SURPLUS;
}
