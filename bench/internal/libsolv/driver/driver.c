// Times libsolv. The harness compiles this against each installation that it finds.
//
//   driver                                       prints the version, and the formats that it reads
//   driver FORMAT FILE EXPLAIN TRIALS SECONDS    answers the requests on standard input
//
// A request is a line of dependencies, separated by spaces. Its answer is a line too: the number of
// problems, and then for each trial the mean CPU time of one answer, over at least SECONDS.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <solv/pool.h>
#include <solv/poolarch.h>
#include <solv/solver.h>
#include <solv/solvversion.h>
#include <solv/testcase.h>

// A format is a kind of repository, with the way to ask for a package in it.
struct format {
	const char *name;
	int (*load)(Repo *, FILE *);
	Id (*dependency)(Pool *, const char *);
	Id selection;
};

static Id plain_name(Pool *pool, const char *name) { return pool_str2id(pool, name, 1); }

static int load_testtags(Repo *repo, FILE *file) { return testcase_add_testtags(repo, file, 0); }

#ifdef LIBSOLVEXT_FEATURE_DEBIAN
#include <solv/repo_deb.h>

static int load_debian(Repo *repo, FILE *file) {
	pool_setdisttype(repo->pool, DISTTYPE_DEB);
	return repo_add_debpackages(repo, file, 0);
}
#endif

#ifdef LIBSOLV_FEATURE_CONDA
#include <solv/conda.h>
#include <solv/repo_conda.h>

static int load_conda(Repo *repo, FILE *file) {
	pool_setdisttype(repo->pool, DISTTYPE_CONDA);
	return repo_add_conda(repo, file, 0);
}
#endif

static const struct format formats[] = {
	{"testtags", load_testtags, plain_name, SOLVER_SOLVABLE_PROVIDES},
#ifdef LIBSOLVEXT_FEATURE_DEBIAN
	{"debian", load_debian, plain_name, SOLVER_SOLVABLE_NAME},
#endif
#ifdef LIBSOLV_FEATURE_CONDA
	{"conda", load_conda, pool_conda_matchspec, SOLVER_SOLVABLE_PROVIDES},
#endif
	{0},
};

static void fail(const char *what, const char *cause) {
	fprintf(stderr, "%s: %s\n", what, cause);
	exit(1);
}

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

// answer does what a package manager would: it orders a solution, or else words each problem and
// works out its solutions. It returns the number of problems.
static int answer(Pool *pool, Queue *job, bool explain) {
	Solver *solver = solver_create(pool);
	solver_set_flag(solver, SOLVER_FLAG_IGNORE_RECOMMENDED, 1);
	int problems = solver_solve(solver, job);
	if (problems == 0) {
		Transaction *steps = solver_create_transaction(solver);
		transaction_order(steps, 0);
		transaction_free(steps);
	}
	for (Id problem = 1; explain && problem <= problems; problem++) {
		solver_problem2str(solver, problem);
		solver_solution_count(solver, problem);
	}
	solver_free(solver);
	return problems;
}

static double trial(Pool *pool, Queue *job, bool explain, double window) {
	double began = cpu_seconds(), took;
	int calls = 0;
	do {
		answer(pool, job, explain);
		calls++;
	} while ((took = cpu_seconds() - began) < window);
	return took / calls;
}

static Pool *load(const struct format *format, const char *path) {
	FILE *file = fopen(path, "r");
	if (!file)
		fail(path, "cannot be opened");
	Pool *pool = pool_create();
	Repo *repo = repo_create(pool, "bench");
	if (format->load(repo, file) != 0)
		fail(path, pool_errstr(pool));
	if (repo->nsolvables == 0)
		fail(path, "holds no package");
	fclose(file);
	pool_createwhatprovides(pool);
	return pool;
}

int main(int argc, char **argv) {
	const struct format *format = formats;
	if (argc != 6) {
		printf("%s", solv_version);
		for (; format->name; format++)
			printf(" %s", format->name);
		return 0;
	}
	while (format->name && strcmp(format->name, argv[1]) != 0)
		format++;
	if (!format->name)
		fail(argv[1], "not a format of this libsolv");
	Pool *pool = load(format, argv[2]);
	bool explain = strcmp(argv[3], "true") == 0;
	int trials = atoi(argv[4]);
	double window = atof(argv[5]);

	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, stdin) >= 0) {
		Queue job;
		queue_init(&job);
		for (char *rest = line, *word; (word = strtok_r(rest, " \n", &rest));) {
			Id wanted = format->dependency(pool, word);
			if (!wanted)
				fail(word, "not a dependency");
			queue_push2(&job, SOLVER_INSTALL | format->selection, wanted);
		}
		// This first answer also fills the pool's index of providers.
		printf("%d", answer(pool, &job, explain));
		for (int i = 0; i < trials; i++)
			printf(" %.9f", trial(pool, &job, explain, window));
		printf("\n");
		queue_free(&job);
	}
	return 0;
}
