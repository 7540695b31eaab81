/* ---- The input validator: the input on stdin must be valid, and laid out in the one way. ---- */

enum { VALID = 42, INVALID = 43 };

int main(void) {
    take_stdout();
    struct bytes text = read_all(0, "read the input");
    call(VALIDATE, text);
    if (outcome.status != DONE) {
        fprintf(stderr, "%s\n", message.start);
        return outcome.status == BAD_INPUT ? INVALID : 1;
    }
    size_t same = 0, line = 1;
    while (same < text.len && same < canonical_input.len &&
           text.start[same] == canonical_input.start[same])
        line += text.start[same++] == '\n';
    if (same == text.len && same == canonical_input.len) return VALID;
    fprintf(stderr, "line %zu: the values are valid, but spaced or spelt unusually; "
                    "`runner gen PROBLEM --input FILE` tidies them\n", line);
    return INVALID;
}
