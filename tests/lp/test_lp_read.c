#include "tests/lp/reading.h"

#define PLAIN "max 0; x 2 [0,inf]; y -1 [0,inf]; c [-inf,4] 3 x 1 y"
/* Their lines begin at the file's fourth. */
#define ROWS(lines) "min\n x\nst\n" lines "\nend\n"
#define BOUNDS(lines) "min\n x\nbounds\n" lines "\nend\n"
#define WITH_ROWS(rows) "min 0; x 1 [0,inf]; " rows

static void spellings_read_alike(void **state)
{
    static const reading cases[] = {
        {"Maximize\n obj: 2 x - y\nSubject To\n c: 3 x + y <= 4\nEnd\n", PLAIN},
        {"\xef\xbb\xbf\\* title *\\\r\n\r\nMAXIMISE\r\n2x-y\\ note\r\nS.T.\r\nc:3x+y=<4\r\nEND", PLAIN},
        {"max 2 x - y such that c : 3 * x - - y < 4 end", PLAIN},
        {"max\nobj:\n+2\nx\n-1 y\n\ns.t.\n\nc:\n+.3e1 x\n+1 y\n<= +4\n\nbin\ngen\nsemi\nsos\nend\n", PLAIN},
        {"max\n 2 x - y\nsubject to:\n c: 4 >= 3 x + y\nend\n", PLAIN},
        {"max\n 2 x - y\nst\n c: 3 x + 1 + y <= 5\nend\n", PLAIN},
        {"max\n 0.2D+1 x - y\nst\n c: 3 x + y <= 4.d0\nend\n", PLAIN, "f:2: '0.2D+1' is read as one number"},
        {"min\n 2d1 + 3e + 1 - 5 + f[a-b,1] + größe(2)\nend\n",
         "min -4; d1 2 [0,inf]; e 3 [0,inf]; f[a-b,1] 1 [0,inf]; größe(2) 1 [0,inf]"},
        {"min\nobj:\nSubject To\nEnd\n", "min 0"},
    };
    check_readings(cases, COUNT(cases));
}

static void rows_and_bounds_take_every_form(void **state)
{
    static const reading cases[] = {
        {ROWS("-2 <= x + 1 <= 5\n x >= -inf\n 12: x = 1 c: x > 2"),
         WITH_ROWS("R1 [-3,4] 1 x; R2 [-inf,inf] 1 x; 12 [1,1] 1 x; c [2,inf] 1 x")},
        {ROWS("a-b: >= 1\n b: 0 <= 2\n -x >= 3\n d: -1 <= 0 <= 1"),
         WITH_ROWS("a-b [1,inf]; b [-inf,2]; R3 [3,inf] -1 x; d [-1,1]")},
        {ROWS("a: x >= 1\n\\ The other side of the same row:\nb: x <= 2"), WITH_ROWS("a [1,2] 1 x")},
        {ROWS("a: x >= 1\n\\ The other side of the same row:\nb: 2 x <= 2"),
         WITH_ROWS("a [1,inf] 1 x; b [-inf,2] 2 x")},
        {ROWS("x + 2 x = 1"), WITH_ROWS("R1 [1,1] 3 x"), "summed"},
        {BOUNDS("-Infinity <= x <= -1\n 2 >= y\n z = 3\n w Free\n 1 <= v\n -1e30 <= u"),
         "min 0; x 1 [-inf,-1]; y 0 [0,2]; z 0 [3,3]; w 0 [-inf,inf]; v 0 [1,inf]; u 0 [-inf,inf]"},
        {BOUNDS("x <= -1"), "min 0; x 1 [0,-1]", "keep their lower bound of 0"},
        {BOUNDS("x free\n y >= 1\nBinary\n x y\nGeneral\n z"), "min 0; x 1 [0,1]; y 0 [1,1]; z 0 [0,inf]",
         "(3 of them)"},
        {"min\n x\nend\n\nmore", "min 0; x 1 [0,inf]", "f:5: text after End"},
    };
    check_readings(cases, COUNT(cases));
}

static void keywords_can_be_names(void **state)
{
    static const reading cases[] = {
        {"min\n o: gen\nst\n end: bin + 2 end >= 1\n max + st = 2\nbounds\n gen <= 4\n bin free\n 1 <= end\nEnd\n",
         "min 0; gen 1 [0,4]; bin 0 [-inf,inf]; end 0 [1,inf]; max 0 [0,inf]; st 0 [0,inf]; "
         "end [1,inf] 1 bin 2 end; R2 [2,2] 1 max 1 st"},
        {"Minimize\no: bin\nBinaries\nbin\nEnd\n", "min 0; bin 1 [0,1]", "read as the column"},
        {"min\n o: gen + k\nbin\n gen\ngen\n k\nend\n", "min 0; gen 1 [0,1]; k 1 [0,inf]", "read as the keyword"},
    };
    check_readings(cases, COUNT(cases));
}

static void faults_are_refused_with_line_and_cause(void **state)
{
    static const refusal cases[] = {
        {"min\n x\nst\n x >= 1\n", "f:4: the file ends without End"},
        {"\\ title\n x + y\nend\n", "f:2: expected Minimize or Maximize"},
        {"max: 3 x;\n", "lp_solve"},
        {"min\n x + [ x ^ 2 ] / 2\nend\n", "f:2: '[' marks quadratic terms"},
        {"min\n x y\nend\n", "f:2: expected +, - or Subject To, not 'y'"},
        {"min\n x + inf\nend\n", "infinite"},
        {ROWS("x * y <= 1"), "f:4: '*' after a column"},
        {ROWS("x <= 4,5\n + y >= 1"), "f:4: '4,5' is not a number: write a decimal point"},
        {ROWS("1.2.3 x <= 1"), "f:4: '1.2.3' is not a number"},
        {ROWS("x + nan <= 1"), "f:4: 'nan' is NaN"},
        {ROWS("x <= y"), "f:4: expected a number (columns go on the left-hand side)"},
        {ROWS("x <= 2 y\n + z >= 1"), "f:4: expected the line to end"},
        {ROWS("x <= 2 + y >= 1"), "f:4: expected the line to end"},
        {ROWS("x + <= 2"), "f:4: expected a number or a column"},
        {ROWS("1 <= x >= 2"), "f:4: the two relations"},
        {ROWS("Bounds:\n x >= -1"), "f:5: 'Bounds:' above would label a row"},
        {ROWS("x = inf"), "f:4: a lower bound cannot be +infinity"},
        {ROWS("c: b = 1 -> x <= 2"), "f:4: this row is an indicator constraint"},
        {ROWS("s: S1:: x:1 y:2"), "f:4: '::' marks a special ordered set"},
        {ROWS("Semi-Continuous\n x"), "f:5: this section holds semi-continuous columns"},
        {BOUNDS("2 x <= 1"), "f:4: expected <=, >= or =, not 'x'"},
    };
    check_refusals(cases, COUNT(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_read_alike),
        cmocka_unit_test(rows_and_bounds_take_every_form),
        cmocka_unit_test(keywords_can_be_names),
        cmocka_unit_test(faults_are_refused_with_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
