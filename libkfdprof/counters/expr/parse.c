// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/expr/parse.h"

#include <locale.h>
#include <math.h>

#include "common/api.h"

#define DIGITS "0123456789"

struct parser {
	const char *text;
	const char *at; /* always the start of a token */
	unsigned int depth;
	struct kp_term *terms;
	size_t count, capacity;
	struct kp_pool *pool;
	struct kfdprof_error *error;
};

struct words {
	const char *expected;
	const char *list[8];
};

static const struct words reductions = {
	"sum, min, max or avr",
	{ [KP_REDUCE_SUM] = "sum",
	  [KP_REDUCE_MIN] = "min",
	  [KP_REDUCE_MAX] = "max",
	  [KP_REDUCE_AVERAGE] = "avr" },
};

static const struct words resolutions = {
	"HIGH_RES, LOW_RES or NONE",
	{ [KFDPROF_ACCUMULATE_NONE] = "NONE",
	  [KFDPROF_ACCUMULATE_LOW_RES] = "LOW_RES",
	  [KFDPROF_ACCUMULATE_HIGH_RES] = "HIGH_RES" },
};

/* AMD's grammar has an agent dimension. A value belongs to one GPU, so its only index is 0. */
#define DIM_AGENT KFDPROF_DIM_COUNT

static const struct words dimensions = {
	"DIMENSION_ and then XCC, AID, INSTANCE, SHADER_ENGINE, SHADER_ARRAY, WGP or AGENT",
	{
		[KFDPROF_DIM_XCC] = "DIMENSION_XCC",
		[KFDPROF_DIM_AID] = "DIMENSION_AID",
		[KFDPROF_DIM_INSTANCE] = "DIMENSION_INSTANCE",
		[KFDPROF_DIM_SE] = "DIMENSION_SHADER_ENGINE",
		[KFDPROF_DIM_SA] = "DIMENSION_SHADER_ARRAY",
		[KFDPROF_DIM_WGP] = "DIMENSION_WGP",
		[DIM_AGENT] = "DIMENSION_AGENT",
	},
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

size_t kp_name_length(const char *text)
{
	size_t length = 0;

	while (is_letter(text[length]) || (length && is_digit(text[length])))
		length++;
	return length;
}

static void advance(struct parser *parser, size_t length)
{
	const char *at = parser->at + length;

	for (;;) {
		at += strspn(at, " \t\r\n");
		if (at[0] != '/' || at[1] != '/')
			break;
		at = strchrnul(at, '\n');
	}
	parser->at = at;
}

static int unexpected(const struct parser *parser, const char *expected)
{
	if (!*parser->at)
		return failure(parser->error, -EINVAL, "expected %s at the end", expected);
	return failure(parser->error, -EINVAL, "expected %s before '%.*s'", expected,
		       (int)MIN(strcspn(parser->at, "\r\n"), 24), parser->at);
}

static bool accept(struct parser *parser, char token)
{
	if (*parser->at != token)
		return false;
	advance(parser, 1);
	return true;
}

static int expect(struct parser *parser, char token)
{
	return accept(parser, token) ? 0 : unexpected(parser, (char[]){ '\'', token, '\'', 0 });
}

static bool accept_word(struct parser *parser, const char *word)
{
	size_t length = kp_name_length(parser->at);

	if (length != strlen(word) || strncasecmp(parser->at, word, length) != 0)
		return false;
	advance(parser, length);
	return true;
}

static int expect_word(struct parser *parser, const struct words *words, uint32_t *index)
{
	for (*index = 0; words->list[*index]; ++*index)
		if (accept_word(parser, words->list[*index]))
			return 0;
	return unexpected(parser, words->expected);
}

static struct kp_term term_here(const struct parser *parser, enum kp_term_kind kind)
{
	return (struct kp_term){ .kind = kind, .column = parser->at - parser->text + 1 };
}

static int emit(struct parser *parser, const struct kp_term *term)
{
	if (array_reserve(parser->terms, parser->capacity, parser->count + 1))
		return no_memory(parser->error);
	parser->terms[parser->count++] = *term;
	return 0;
}

static int parse_number(struct parser *parser, struct kp_term *term)
{
	/* The host program's locale may have a decimal comma. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *end;

	if (!plain)
		return no_memory(parser->error);
	term->kind = KP_TERM_NUMBER;
	term->number = strtod_l(parser->at, &end, plain);
	freelocale(plain);
	if (!isfinite(term->number))
		return failure(parser->error, -EINVAL, "the number is too large");
	advance(parser, end - parser->at);
	return 0;
}

static int parse_name(struct parser *parser, struct kp_term *term, const char *expected)
{
	size_t length = kp_name_length(parser->at);

	if (!length)
		return unexpected(parser, expected);
	term->name = kp_pool_text(parser->pool, parser->at, length);
	if (!term->name)
		return no_memory(parser->error);
	advance(parser, length);
	return 0;
}

static int parse_sum(struct parser *parser);

static int parse_accumulate(struct parser *parser, struct kp_term *term)
{
	term->kind = KP_TERM_ACCUMULATE;
	return parse_name(parser, term, "an SQ counter") ?: expect(parser, ',') ?:
		expect_word(parser, &resolutions, &term->mode);
}

static int parse_reduced_dims(struct parser *parser, struct kp_term *term)
{
	term->dims = 0;
	do {
		uint32_t dim;
		int err = expect_word(parser, &dimensions, &dim);

		if (err)
			return err;
		term->dims |= BIT(dim) & KP_ALL_DIMS;
	} while (accept(parser, ','));
	return expect(parser, ']');
}

static int parse_reduce(struct parser *parser, struct kp_term *term)
{
	int err = parse_sum(parser) ?: expect(parser, ',') ?:
		expect_word(parser, &reductions, &term->mode);

	term->kind = KP_TERM_REDUCE;
	term->dims = KP_ALL_DIMS;
	if (err || !accept(parser, ','))
		return err;
	return expect(parser, '[') ?: parse_reduced_dims(parser, term);
}

static int parse_index(struct parser *parser, struct kp_term *term, uint32_t dim)
{
	size_t length = strspn(parser->at, DIGITS);
	unsigned long index = strtoul(parser->at, NULL, 10);
	struct kfdprof_coords coords = {};
	uint64_t place;

	if (!length)
		return unexpected(parser, "an index");
	if (term->dims & BIT(dim))
		return failure(parser->error, -EINVAL, "%s is selected twice",
			       dimensions.list[dim]);
	if (dim != DIM_AGENT)
		coords.index[dim] = MIN(index, UINT16_MAX);
	if ((dim == DIM_AGENT && index) || kfdprof_instance_encode(0, &coords, &place, NULL))
		return failure(parser->error, -EINVAL, "%s has no index %.*s", dimensions.list[dim],
			       (int)MIN(length, 24), parser->at);
	term->dims |= BIT(dim) & KP_ALL_DIMS;
	term->place |= place;
	advance(parser, length);
	if (*parser->at == ',' || *parser->at == ':')
		return failure(parser->error, -EINVAL, "select takes one index in each dimension");
	return expect(parser, ']');
}

static int parse_select(struct parser *parser, struct kp_term *term)
{
	int err = parse_sum(parser) ?: expect(parser, ',') ?: expect(parser, '[');

	term->kind = KP_TERM_SELECT;
	while (!err) {
		uint32_t dim;

		err = expect_word(parser, &dimensions, &dim) ?: expect(parser, '=') ?:
			expect(parser, '[') ?: parse_index(parser, term, dim);
		if (!err && !accept(parser, ','))
			return expect(parser, ']');
	}
	return err;
}

/* Parses what follows "NAME(". */
static int parse_call(struct parser *parser, struct kp_term *term)
{
	if (!strcasecmp(term->name, "reduce"))
		return parse_reduce(parser, term);
	if (!strcasecmp(term->name, "accumulate"))
		return parse_accumulate(parser, term);
	if (!strcasecmp(term->name, "select")) {
		term->place = 0;
		return parse_select(parser, term);
	}
	parser->at = parser->text + term->column - 1;
	return unexpected(parser, "reduce, select or accumulate");
}

static int parse_operand(struct parser *parser)
{
	struct kp_term term = term_here(parser, KP_TERM_NAME);
	int err;

	if (accept(parser, '('))
		return parse_sum(parser) ?: expect(parser, ')');
	if (is_digit(parser->at[parser->at[0] == '.']))
		return parse_number(parser, &term) ?: emit(parser, &term);
	err = parse_name(parser, &term, "a number, a name or '('");
	if (!err && accept(parser, '('))
		err = parse_call(parser, &term) ?: expect(parser, ')');
	return err ?: emit(parser, &term);
}

/* Left-associative @operators, the first of which is @kind and the second the kind after it. */
static int parse_chain(struct parser *parser, const char operators[2], enum kp_term_kind kind,
		       int (*parse_part)(struct parser *parser))
{
	int err = parse_part(parser);

	while (!err && memchr(operators, *parser->at, 2)) {
		struct kp_term term = term_here(parser, kind + (*parser->at == operators[1]));

		advance(parser, 1);
		err = parse_part(parser) ?: emit(parser, &term);
	}
	return err;
}

static int parse_product(struct parser *parser)
{
	return parse_chain(parser, "*/", KP_TERM_MULTIPLY, parse_operand);
}

static int parse_sum(struct parser *parser)
{
	int err;

	if (parser->depth > KP_MAX_NESTING)
		return failure(parser->error, -E2BIG, "brackets are nested more than %d deep",
			       KP_MAX_NESTING);
	parser->depth++;
	err = parse_chain(parser, "+-", KP_TERM_ADD, parse_product);
	parser->depth--;
	return err;
}

int kp_expression_parse(const char *text, struct kp_pool *pool, struct kp_expression *out,
			uint32_t *column, struct kfdprof_error *error)
{
	struct parser parser = { .text = text, .at = text, .pool = pool, .error = error };
	int err;

	advance(&parser, 0);
	err = parse_sum(&parser);
	if (!err && *parser.at)
		err = unexpected(&parser, "an operator");
	if (!err) {
		out->terms = kp_pool_copy(pool, parser.terms, parser.count * sizeof(*parser.terms));
		out->count = parser.count;
		err = out->terms ? 0 : no_memory(error);
	}
	*column = parser.at - text + 1;
	free(parser.terms);
	return err;
}
