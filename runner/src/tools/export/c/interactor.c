/* ---- The interactor: run INPUT ANSWER FEEDBACK_FOLDER, with the solver on stdin and stdout. ---- */

enum { ACCEPT = 42, REJECT = 43 };

static FILE *feedback(const char *folder, const char *name) {
    char *path;
    FILE *file = asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : fopen(path, "w");
    if (!file) fail("write in the feedback folder");
    return file;
}

/* Not every judge passes arguments to an interactor, so an answer file holds its group's rules. Each
 * has a line, if it is set: the points, with `whole` if they are rounded down; `limit N`; `oracle NAME`. */
static double worth;
static bool rounds_down;

static void read_rules(const char *answer_file) {
    char *answer = (char *)read_all(open(answer_file, O_RDONLY), "read the answer file").start;
    for (char *line = strtok(answer, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        if (!strncmp(line, "oracle ", 7)) oracle = line + 7;
        else if (!strncmp(line, "limit ", 6)) query_limit = strtoull(line + 6, NULL, 10), request_flags = 1;
        else worth = strtod(line, NULL), rounds_down = strstr(line, "whole");
    }
}

/* The slack keeps 15 * (666/999) from rounding down to 9. */
static double points(void) {
    double earned = worth * outcome.score;
    return rounds_down ? (double)(uint64_t)(earned + 1e-9) : earned;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: %s INPUT ANSWER FEEDBACK_FOLDER\n", argv[0]);
        return 1;
    }
    struct bytes text = read_all(open(argv[1], O_RDONLY), "read the input file");
    read_rules(argv[2]);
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
    if (outcome.status == DONE && next_input.len) {
        file = feedback(argv[3], "nextpass.in");
        if (!fwrite(next_input.start, next_input.len, 1, file) || fclose(file)) fail("write the next input");
    } else if (outcome.status == DONE && SCORED) {
        file = feedback(argv[3], "score.txt");
        if (fprintf(file, "%.17g\n", points()) < 0 || fclose(file)) fail("write the score");
    }
    return outcome.status == DONE ? ACCEPT : REJECT;
}
