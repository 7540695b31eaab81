/* ---- The interactor: run INPUT ANSWER FEEDBACK_FOLDER, with the solver on stdin and stdout. ---- */

enum { ACCEPT = 42, REJECT = 43 };

static FILE *feedback(const char *folder, const char *name) {
    char *path;
    FILE *file = asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : fopen(path, "w");
    if (!file) fail("write in the feedback folder");
    return file;
}

/* An answer file holds its group's points, and `whole` if they are rounded down: not every judge
 * passes arguments to an interactor. The slack keeps 15 * (666/999) from rounding down to 9. */
static double points(const char *answer_file) {
    struct bytes answer = read_all(open(answer_file, O_RDONLY), "read the answer file");
    double earned = strtod(answer.start, NULL) * outcome.score;
    return strstr(answer.start, "whole") ? (double)(uint64_t)(earned + 1e-9) : earned;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: %s INPUT ANSWER FEEDBACK_FOLDER\n", argv[0]);
        return 1;
    }
    struct bytes text = read_all(open(argv[1], O_RDONLY), "read the input file");
    take_stdout();
    if (fcntl(output, F_SETFL, fcntl(output, F_GETFL) | O_NONBLOCK)) fail("set up stdout");
    call(JUDGE, text);

    /* Judges believe a rejection that comes before the solver's end. But a crash or a loop ranks
     * above output after a right answer, so for that we wait. */
    static char ignored[1 << 16];
    while (outcome.status == SURPLUS && host_read(NULL, ignored, sizeof ignored) > 0) continue;

    FILE *file = feedback(argv[3], "judgemessage.txt");
    if (outcome.status == DONE) {
        unsigned long long queries = outcome.queries;
        fprintf(file, "%llu %s", queries, queries == 1 ? "query" : "queries");
    }
    if (fprintf(file, "%s\n", message.start) < 0 || fclose(file)) fail("write the message");
    if (outcome.status > SURPLUS) {
        fprintf(stderr, "%s\n", message.start);
        return 1;
    }
    if (outcome.status == DONE && SCORED) {
        file = feedback(argv[3], "score.txt");
        if (fprintf(file, "%.17g\n", points(argv[2])) < 0 || fclose(file)) fail("write the score");
    }
    return outcome.status == DONE ? ACCEPT : REJECT;
}
