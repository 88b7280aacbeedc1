"""Write the R code that gives each term its own permutations and error stratum."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ...methods.design.matrix import parse_terms
from ...methods.inference.anova import Anova
from ...methods.permutation import Scheme
from ...methods.permutation.interactions import center_across_plots, find_unbalanced_interactions
from ..r_syntax import RPredictors, format_r_string
from ..specs import InferenceSpec, Term, format_term, get_term_variables
from .spec import CompletedTest, RContext

_PERMUTATION_COUNT = 999
_DESIGN_NAMES = {
    Scheme.FREE: "design",
    Scheme.WITHIN_BLOCKS: "design",
    Scheme.WHOLE_PLOTS: "whole_plots",
    Scheme.WITHIN_PLOTS: "within_plots",
}


def read_r_functions() -> str:
    """Return ``whole_plots.R``, which defines ``test_whole_plots``."""
    return Path(__file__).with_name("whole_plots.R").read_text(encoding="utf-8")


def write_r_designs(inference: InferenceSpec) -> list[str]:
    """Return the statements that define the blocks, the plots and the ``how()`` object of each scheme."""
    lines, arguments = [], f"nperm = {_PERMUTATION_COUNT}"
    series = ', within = Within("series")' if inference.is_cyclic else ""
    if inference.blocks is not None:
        lines.append(f"blocks <- factor(env[[{format_r_string(inference.blocks)}]])")
        arguments += ", blocks = blocks"
    if inference.plots is None:
        return [*lines, f"design <- how({arguments}{series})"]
    plots = f"factor(env[[{format_r_string(inference.plots)}]])"
    if inference.blocks is not None:  # the same label in two blocks names two plots
        plots = f"interaction(blocks, {plots}, drop = TRUE)"
    return [
        *lines,
        f"plots <- {plots}",
        f"within_plots <- how(nperm = {_PERMUTATION_COUNT}, blocks = plots{series})",
        f'whole_plots <- how({arguments}, plots = Plots(plots, type = "free"), within = Within("none"))',
        'source("whole_plots.R")',
    ]


def format_r_design(test: CompletedTest, scheme: Scheme) -> str | None:
    """Return the name of the ``how()`` object for ``scheme``, or None if R's permute package has none."""
    if scheme is Scheme.WHOLE_PLOTS and not test.result.shuffles.has_equal_units:
        return None
    return _DESIGN_NAMES.get(scheme)


def write_group_test(
    test: CompletedTest, name: str, context: RContext, function: str, data: str
) -> list[str]:
    """Return the call of a vegan test that takes the data, one grouping and ``permutations``."""
    schemes = (scheme for scheme in test.result.schemes.values() if scheme is not Scheme.NONE)
    design = format_r_design(test, next(schemes, Scheme.NONE))
    groups = context.predictors.format_column(test.planned.terms[0])
    line = f"{name} <- {function}({data}, {groups}, permutations = {design or 0})"
    return [line if design else f"{line}  # vegan has no valid permutations for this design"]


def list_terms(test: CompletedTest, scheme: Scheme) -> list[Term]:
    """Return the terms of ``test`` whose row used ``scheme``."""
    schemes = {str(row): row_scheme for row, row_scheme in test.result.schemes.items()}
    return [term for term in test.planned.terms if schemes.get(format_term(term)) is scheme]


def write_term_tests(
    test: CompletedTest,
    name: str,
    context: RContext,
    format_call: Callable[[str | None, str], str],
    response: str,
    is_weighted: bool = False,
) -> list[str]:
    """Return R code that tests each term of a linear model with the scheme that ordilab used for it.

    ``format_call(terms, design)`` returns vegan's test of the model, or, if ``terms`` is not None, of those
    terms after the plots. ``response`` is the first argument of ``test_whole_plots``. ``is_weighted``
    is True for a CCA, whose sequential tests within plots are adjusted for the later terms.
    """
    predictors = context.predictors
    if context.inference.plots is None:
        lines = [f"{name} <- {format_call(None, 'design')}"]
        for term in list_terms(test, Scheme.NONE):
            row_name = format_r_string(_format_row(term, test.planned.terms, predictors))
            lines.append(f'{name}[{row_name}, "Pr(>F)"] <- NA  # permutations within blocks cannot test it')
        return lines
    lines = [f"{name} <- list()"]
    within_terms = list_terms(test, Scheme.WITHIN_PLOTS)
    for term in list_terms(test, Scheme.WHOLE_PLOTS):
        terms = test.planned.terms
        others = [other for other in terms if other != term and not _contains(other, term)]
        earlier = others if test.options["by"] == "margin" else terms[: terms.index(term)]
        after = [other for other in terms if other not in earlier and other not in within_terms]
        # The plot means of an interaction with an untested plot-level factor would only repeat that factor.
        covariates = [other for other in within_terms if not any(_contains(other, later) for later in after)]
        before = [other for other in others if other in earlier or other in covariates]
        call = format_whole_plot_test(
            response, [term], before, after, context, _find_later_interactions(test, term)[0]
        )
        lines.append(f"{name}[[{format_r_string(predictors.format_term(term))}]] <- {call}")
    if within_terms:
        call = format_call(predictors.format_terms(within_terms), "within_plots")
        lines.append(f'{name}[["within plots"]] <- {call}')
    for row, term in enumerate(within_terms[:-1] if test.options["by"] == "terms" else [], 1):
        leading, later = map(predictors.format_terms, (within_terms[:row], within_terms[row:]))
        interactions, is_confounded = _find_later_interactions(test, term)
        if is_confounded:
            formulas = f"~ {predictors.format_terms(interactions)}, ~ {predictors.format_term(term)}"
            lines += [
                "# Samples are missing, so adjust this term for its interactions.",
                f"centred <- center_across_plots({formulas}, predictors, plots)",
            ]
        if is_weighted:
            every, centred = predictors.format_terms(within_terms), "centred + " if is_confounded else ""
            lines += [
                "# Site weights unbalance the design, so adjust this term for the later ones.",
                f"later <- model.matrix(~ {every}, predictors)",
                f"later <- resid(lm(later ~ plots + {centred}{leading}, predictors))",
                "later <- later[, colSums(later^2) > 1e-12, drop = FALSE]",
                *(["later <- cbind(centred, later)"] if is_confounded else []),
            ]
            call = f"{format_call(f'{leading} + Condition(later)', 'within_plots')}[{row}, ]"
        elif is_confounded:
            call = f"{format_call(f'centred + {leading} + {later}', 'within_plots')}[{row + 1}, ]"
        else:
            continue
        lines.append(f'{name}[["within plots"]][{row}, ] <- {call}')
    return lines


def _find_later_interactions(test: CompletedTest, term: Term) -> tuple[list[Term], bool]:
    """Return the unbalanced interactions after ``term``, and whether a test within plots adjusts for them."""
    if test.options["by"] != "terms":
        return [], False
    result, terms = test.result, test.planned.terms
    env, plot_codes = (result.fit if isinstance(result, Anova) else result).env, result.shuffles.unit_codes
    parsed, index = parse_terms(env, terms), terms.index(term)
    unbalanced = find_unbalanced_interactions(parsed[index + 1 :], plot_codes)
    return (
        [interaction.variables for interaction in unbalanced],
        bool(center_across_plots(unbalanced, [parsed[index]], plot_codes)),
    )


def format_whole_plot_test(
    response: str,
    tested: Iterable[Term],
    before: Iterable[Term],
    after: Iterable[Term],
    context: RContext,
    interactions: Sequence[Term] = (),
) -> str:
    """Return the call that tests ``tested`` on the plot means. ``after`` only reduces the residual."""
    tested, before = list(tested), list(before)
    models = (before, [*before, *tested], dict.fromkeys([*before, *tested, *after]))
    formulas = ", ".join(f"~ {context.predictors.format_terms(terms)}" for terms in models)
    blocks = "" if context.inference.blocks is None else ", blocks"
    unbalanced = f", interactions = ~ {context.predictors.format_terms(interactions)}" if interactions else ""
    return f"test_whole_plots({response}, {formulas}, predictors, plots{blocks}{unbalanced})"


def _contains(interaction: Term, term: Term) -> bool:
    return set(get_term_variables(term)) < set(get_term_variables(interaction))


def _format_row(term: Term, terms: Sequence[Term], predictors: RPredictors) -> str:
    """Return R's label for ``term``, which lists an interaction's variables in the order of the formula."""
    return predictors.format_term(tuple(sorted(get_term_variables(term), key=terms.index)))
