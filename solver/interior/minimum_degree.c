/* Minimum degree on the quotient graph, with the approximate degrees of Amestoy, Davis and Duff. An eliminated node
 * becomes an element, which stands for the clique of its neighbours. */
#include "solver/interior/ldl.h"

#include "core/base/parallel.h"

#include <math.h>

/* A node with more neighbours than this times the root of the size goes last, unseen. */
#define DENSE_FACTOR 10

enum { NONE = -1 };
typedef enum { VARIABLE, ELEMENT, ABSORBED, DENSE } node_kind;

typedef struct {
    int64_t start; /* of its list: a variable's elements and variables, or an element's variables */
    int32_t length;
    int32_t degree;         /* of an element: its variables outside the newest element */
    int32_t seen;           /* by this pivot */
    int32_t previous, next; /* among the variables of its degree */
    node_kind kind;
} node;

typedef struct {
    pool *memory;
    node *nodes;
    int32_t *lists;
    int64_t used, capacity;
    int32_t *first_of_degree;
    int32_t least_degree, left;
} quotient_graph;

static void enter(quotient_graph *g, int32_t i, int32_t degree)
{
    node *n = &g->nodes[i];
    n->degree = degree, n->previous = NONE, n->next = g->first_of_degree[degree];
    if (n->next != NONE)
        g->nodes[n->next].previous = i;
    g->first_of_degree[degree] = i;
    g->least_degree = degree < g->least_degree ? degree : g->least_degree;
}

static void withdraw(quotient_graph *g, int32_t i)
{
    const node *n = &g->nodes[i];
    *(n->previous == NONE ? &g->first_of_degree[n->degree] : &g->nodes[n->previous].next) = n->next;
    if (n->next != NONE)
        g->nodes[n->next].previous = n->previous;
}

static void load_graph(quotient_graph *g, const csr *a)
{
    double dense = DENSE_FACTOR * sqrt(a->rows);
    for (int32_t i = 0; i < a->rows; i++) {
        g->nodes[i] = (node){.seen = NONE, .kind = (double)csr_length(a, i) > dense ? DENSE : VARIABLE};
        g->first_of_degree[i] = NONE;
    }
    for (int32_t i = a->rows - 1; i >= 0; i--) {
        node *n = &g->nodes[i];
        if (n->kind == DENSE)
            continue;
        n->start = g->used;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (a->index[k] != i && g->nodes[a->index[k]].kind != DENSE)
                g->lists[g->used++] = a->index[k];
        n->length = (int32_t)(g->used - n->start);
        enter(g, i, n->length);
        g->left++;
    }
}

static void add_to_element(quotient_graph *g, int32_t pivot, int32_t i)
{
    if (g->nodes[i].kind != VARIABLE || g->nodes[i].seen == pivot)
        return;
    g->nodes[i].seen = pivot;
    g->lists[g->used++] = i;
}

/* The pivot's variables and those of its elements, which it absorbs. */
static bool make_element(quotient_graph *g, int32_t pivot)
{
    if (g->used + g->left > g->capacity) {
        g->capacity = 2 * (g->used + g->left);
        if (!(g->lists = pool_resize(g->memory, g->lists, g->capacity, sizeof *g->lists)))
            return false;
    }
    node *p = &g->nodes[pivot];
    int64_t start = g->used;
    p->kind = ELEMENT;
    for (int64_t k = p->start; k < p->start + p->length; k++) {
        node *other = &g->nodes[g->lists[k]];
        add_to_element(g, pivot, g->lists[k]);
        if (other->kind != ELEMENT)
            continue;
        for (int64_t m = other->start; m < other->start + other->length; m++)
            add_to_element(g, pivot, g->lists[m]);
        other->kind = ABSORBED;
    }
    p->start = start, p->length = (int32_t)(g->used - start);
    return true;
}

static void count_outside(const quotient_graph *g, int32_t pivot, const node *variable)
{
    for (int64_t k = variable->start; k < variable->start + variable->length; k++) {
        node *element = &g->nodes[g->lists[k]];
        if (element->kind != ELEMENT || g->lists[k] == pivot)
            continue;
        element->degree = (element->seen == pivot ? element->degree : element->length) - 1;
        element->seen = pivot;
    }
}

/* The new element replaces all that it covers, and that is at least one entry of the list. */
static void update_variable(quotient_graph *g, int32_t pivot, int32_t i)
{
    node *variable = &g->nodes[i];
    int64_t kept = variable->start, clique = g->nodes[pivot].length - 1, outside = 0;
    for (int64_t k = variable->start; k < variable->start + variable->length; k++) {
        node *other = &g->nodes[g->lists[k]];
        if (g->lists[k] == pivot || other->kind == ABSORBED || (other->kind == VARIABLE && other->seen == pivot))
            continue;
        if (other->kind == ELEMENT && other->degree == 0) {
            other->kind = ABSORBED;
            continue;
        }
        outside += other->kind == ELEMENT ? other->degree : 1;
        g->lists[kept++] = g->lists[k];
    }
    g->lists[kept++] = pivot;
    variable->length = (int32_t)(kept - variable->start);
    withdraw(g, i);
    enter(g, i, (int32_t)min_int(clique + min_int(outside, variable->degree), g->left - 1));
}

bool order_by_minimum_degree(const csr *a, double most_work, pool *scratch, int32_t *order)
{
    quotient_graph g = {scratch, POOL_ARRAY(scratch, node, a->rows), .capacity = csr_nnz(a) + a->rows};
    g.lists = POOL_ARRAY(scratch, int32_t, g.capacity);
    g.first_of_degree = POOL_ARRAY(scratch, int32_t, a->rows);
    if (!g.nodes || !g.lists || !g.first_of_degree)
        return false;
    load_graph(&g, a);
    int32_t placed = 0;
    for (double work = 0; g.left > 0;) {
        while (g.first_of_degree[g.least_degree] == NONE)
            g.least_degree++;
        int32_t pivot = order[placed++] = g.first_of_degree[g.least_degree];
        withdraw(&g, pivot);
        g.left--;
        if (!make_element(&g, pivot))
            return false;
        const node *element = &g.nodes[pivot];
        double length = element->length;
        work += length * length;
        if (work + g.left * length * length / 4 > most_work) /* the nodes left have about as many neighbours, or more */
            return false;
        for (int32_t k = 0; k < element->length; k++)
            count_outside(&g, pivot, &g.nodes[g.lists[element->start + k]]);
        for (int32_t k = 0; k < element->length; k++)
            update_variable(&g, pivot, g.lists[element->start + k]);
    }
    for (int32_t i = 0; i < a->rows; i++)
        if (g.nodes[i].kind == DENSE)
            order[placed++] = i;
    return true;
}
