"""Select the variables of a constrained ordination: one step, or a forward, backward or two-way selection."""

from typing import Literal

import pandas as pd
from numpy.typing import ArrayLike

from ..._utils.arguments import validate_choice, validate_number
from ..._utils.codegen import Call, format_literal
from ..._utils.formatting import format_labels, format_number
from ..._utils.summary import Summary
from ...data.advice import track_subject
from ...data.clustering_origin import describe_circularity
from ...data.headings import number_duplicates
from ...exceptions import Cause, DataError
from ..design.matrix import Design, Terms, copy_terms, format_terms, parse_terms
from ..design.terms import Term
from ..ordination.constrained import Constrained
from ..ordination.constrained.community import Community
from ..ordination.constrained.regression import Regression
from ..permutation import (
    Grouping,
    PermutationDesign,
    PermutationTest,
    build_permutation_design,
    stack_null_distributions,
)
from .anova import require_constrained
from .stepwise import extend_model, select_stepwise, tabulate_candidates


@track_subject
def step(
    fit: Constrained,
    candidates: Terms | None = None,
    forward: bool = False,
    alpha: float = 0.05,
    ceiling: bool = True,
    permutations: int | ArrayLike = 999,
    blocks: Grouping | None = None,
    plots: Grouping | None = None,
    seed: int = 0,
    *,
    backward: bool = False,
    alpha_to_remove: float = 0.1,
) -> Step | Selection:
    """Test the inertia that each candidate would add to a CCA, RDA or dbRDA, or select the variables.

    Parameters
    ----------
    fit : CCA, RDA or DbRDA
        The current model. To start without variables, use ``ol.cca(species, env, [])``.
    candidates : str or list of column names, optional
        The terms to try. The default is every column of ``fit.env`` that has no missing values.
    forward : bool, default False
        Whether to keep adding the candidate that raises adjusted R² most, until none raises it.
    alpha : float, default 0.05
        Forward selection stops when the p of the best candidate exceeds this value.
    ceiling : bool, default True
        Whether forward selection also stops before it exceeds the adjusted R² of all candidates together.
    permutations : int, "cyclic" or 2-D array, default 999
        The number of random permutations, or a matrix with one permutation in each row.
    blocks, plots : str, Series or array, optional
        The block and the plot of each site, which restrict the permutations as in ``ol.anova``.
    seed : int, default 0
        The seed of the random permutations.
    backward : bool, default False
        Whether to keep removing the term with the largest marginal p. With ``forward`` too, each round
        also adds the candidate with the smallest p, if that is at most ``alpha``, and ``ceiling`` is
        not used.
    alpha_to_remove : float, default 0.1
        A term is removed only if its p exceeds this value.

    Returns
    -------
    Step or Selection
        The test of each candidate or, for a selection, the selected model and the steps to it.

    Raises
    ------
    DataError
        If no candidate can be added, ``alpha`` is below the smallest possible p, or ``ceiling`` is set and
        all candidates together saturate the model.

    See Also
    --------
    anova, varpart

    Notes
    -----
    For each candidate::

        gain = constrained inertia with the candidate - constrained inertia without it
        F = (gain / df) / (residual inertia with the candidate / residual df)

    Both models are refitted for each permutation, so p equals that of ``ol.anova(..., by="margin")`` for the
    model with the candidate. An interaction is tried only after its main effects are in the model.

    The R counterparts are vegan's ``add1(fit, scope, test = "permutation")``, ``ordiR2step`` for a
    forward selection, and ``ordistep`` for the others.

    References
    ----------
    Blanchet, F. G., Legendre, P. and Borcard, D. (2008). Forward selection of explanatory variables.
    Ecology 89, 2623-2632.

    Examples
    --------
    >>> start = ol.rda(*ol.datasets.dune(), [])
    >>> ol.step(start, ["A1", "Management"], permutations=99).best
    'Management'
    >>> ol.step(start, ["Moisture", "Management"], forward=True, permutations=99).chosen
    ['Management', 'Moisture']
    """
    require_constrained(fit, "ol.step")
    validate_choice("forward", forward, (True, False))
    design = build_permutation_design(fit.env.index, permutations, blocks, plots, seed, fit.env)
    validate_choice("backward", backward, (True, False))
    if backward and not forward and candidates is None:
        candidates = []

    # 1. List the candidates that are not in the model.
    candidates, notes = _resolve_candidates(fit, candidates, design)
    terms = _parse_new_terms(fit, candidates)
    factors = fit.design.factors | {
        name: levels for term in terms.values() for name, levels in term.factors.items()
    }
    if circularity := describe_circularity(factors, fit.community.data):
        if forward or backward:
            raise DataError(f"{circularity[0]} Omit them from the selection.", Cause.UNTESTABLE_MODEL)
        design, notes = build_permutation_design(fit.env.index, 0), notes + circularity
    if backward:
        additions = [*fit.design.terms, *terms.values()] if forward else None
        return _select_by_p_value(fit, candidates, additions, alpha, alpha_to_remove, design, notes)
    # 2. Fit the model with each candidate in turn.
    extended_models = extend_model(fit.regression, terms)
    if not extended_models:
        raise DataError(
            "No candidate can be added: each is in the model already, is aliased with it, or would leave no "
            "residual degrees of freedom. Name other variables, or start from a smaller model.",
            Cause.UNTESTABLE_MODEL,
            argument="candidates",
        )
    if forward:
        return _select_forward(fit, candidates, terms, alpha, ceiling, design, notes)
    # 3. Test what each candidate adds.
    table, null, test_notes = tabulate_candidates(fit.regression, extended_models, design)
    notes += test_notes
    if skipped := [name for name in terms if name not in extended_models]:
        reason = "being aliased, saturating, or ahead of their main effects"
        notes += (f"Not tried, {reason}: {format_labels(skipped)}.",)
    return Step(table=table, null=null, shuffles=design, notes=notes, fit=fit, candidates=candidates)


class Step(PermutationTest):
    """The result of ``ol.step``: what each candidate would add to the model.

    Attributes
    ----------
    table : DataFrame
        For each candidate, in descending order of ``gain``: ``df``, the ``gain`` in inertia, ``F``, ``p``,
        and the ``adjusted_r2`` of the model with that candidate.
    null : DataFrame
        The permuted F values, with one column for each candidate.
    best : str
        The candidate that raises adjusted R² most.
    fit : CCA, RDA or DbRDA
        The model without the candidates.

    Examples
    --------
    >>> ol.step(ol.rda(*ol.datasets.dune(), "A1"), ["Use"], permutations=0).table["df"].to_dict()
    {'Use': 2}
    """

    fit: Constrained
    candidates: Terms

    @property
    def title(self) -> str:
        """The tested effects and the model, in one line."""
        return f"What each variable would add to the {self.fit.method} on {self.fit.model}"

    @property
    def best(self) -> str:
        """The candidate that raises adjusted R² most. ``gain`` would favour factors with many levels."""
        return self.table["adjusted_r2"].idxmax()

    @property
    def community(self) -> Community:
        """The response of every tested model."""
        return self.fit.community

    @property
    def env(self) -> pd.DataFrame:
        """The environment, in the order of the sites."""
        return self.fit.env

    def get_design(self, row: str) -> Design:
        """Return the design of the model that tests ``row`` of ``table``. The candidate is its last term."""
        candidate = _parse_new_terms(self.fit, self.candidates)[row]
        return self.fit.design.with_terms([*self.fit.design.terms, candidate])

    def inputs(self) -> dict[str, object]:
        """Return the data under the variable names that ``build_call`` uses."""
        return self.fit.inputs() | self.shuffles.inputs()

    def build_call(self) -> Call:
        """Return the call that computes this result from ``inputs()``."""
        return self.shuffles.build_call("ol.step", self.fit.build_call(), format_literal(self.candidates))


class Selection(PermutationTest):
    """The result of ``ol.step`` with ``forward=True``, ``backward=True`` or both.

    Attributes
    ----------
    start, fit : CCA, RDA or DbRDA
        The model before and after the selection.
    chosen : list of str
        The terms that a forward selection added, in order. Otherwise, all terms of the final model.
    table, null : DataFrame
        The test of each term at its step, with the columns of ``Step``. Where terms can also be removed, the
        rows are labelled "+ term" and "− term".
    stop_reason : str
        A sentence that says which rule ended the selection.
    ceiling : float or None
        The adjusted R² with all candidates, or None if that rule was disabled.
    alpha, alpha_to_remove : float
        The thresholds of p for adding and for removing a term. The second is None in a forward selection.

    Examples
    --------
    >>> start = ol.rda(*ol.datasets.dune(), [])
    >>> ol.step(start, ["Management"], forward=True, permutations=99).fit.model
    'Management'
    """

    start: Constrained
    fit: Constrained
    candidates: Terms
    stop_reason: str
    ceiling: float | None
    alpha: float
    direction: Literal["forward", "backward", "two-way"]
    alpha_to_remove: float | None
    _designs: tuple[Design, ...]  # the model that tests each row

    @property
    def title(self) -> str:
        """The procedure and the method, in one line."""
        return f"{self.direction.capitalize()} selection for {self.fit.method}"

    @property
    def chosen(self) -> list[str]:
        """The terms that a forward selection added, or else all terms of the final model."""
        if self.direction == "forward":
            return self.table.index.tolist()
        return [term.name for term in self.fit.design.terms]

    @property
    def community(self) -> Community:
        """The response of every tested model."""
        return self.start.community

    @property
    def env(self) -> pd.DataFrame:
        """The environment, in the order of the sites."""
        return self.start.env

    def get_design(self, row: str) -> Design:
        """Return the design of the model that tests ``row`` of ``table``. That term is its last one."""
        return self._designs[self.table.index.tolist().index(row)]

    def summary(self) -> Summary:
        """Return the selected terms, their tests and the stop reason, as ``repr`` displays them."""
        lines = [f"Chosen: {' + '.join(self.chosen) or 'nothing'}", self.stop_reason]
        lines += self.describe_permutations()
        if self.table.empty:
            return Summary(self.title, lines, {}, self.notes)
        caveat = "Each p belongs to the best of several candidates, so it is too small to report as a test."
        if self.direction != "forward":
            caveat = "These data chose the terms, so a test of the final model on them gives too small a p."
        return Summary(self.title, lines, {"Steps": self.table}, (*self.notes, caveat))

    def inputs(self) -> dict[str, object]:
        """Return the data under the variable names that ``build_call`` uses."""
        return self.start.inputs() | self.shuffles.inputs()

    def build_call(self) -> Call:
        """Return the call that computes this result from ``inputs()``."""
        options: dict[str, object] = {"forward": self.direction != "backward", "alpha": self.alpha}
        if self.direction == "forward":
            options["ceiling"] = self.ceiling is not None
        else:
            options |= {"backward": True, "alpha_to_remove": self.alpha_to_remove}
        return self.shuffles.build_call(
            "ol.step", self.start.build_call(), format_literal(self.candidates), **options
        )


def _resolve_candidates(
    fit: Constrained, candidates: Terms | None, design: PermutationDesign
) -> tuple[Terms, tuple[str, ...]]:
    """Return the candidates, by default the unused complete columns, and the notes of the result."""
    if candidates is not None:
        return copy_terms(candidates), fit.notes
    unused = [name for name in design.get_predictor_columns(fit.env) if name not in fit.design.variables]
    incomplete = [name for name in unused if fit.env[name].hasnans]
    notes = fit.notes
    if incomplete:
        notes += (f"Not tried, for missing values: {format_labels(incomplete)}.",)
    return [name for name in unused if name not in incomplete], notes


def _parse_new_terms(fit: Constrained, candidates: Terms) -> dict[str, Term]:
    """Return, by name, the candidates that are neither terms nor conditions of ``fit``."""
    present = {frozenset(term.parts) for term in (*fit.design.given, *fit.design.terms)}
    terms = parse_terms(fit.env, candidates)
    return {term.name: term for term in terms if frozenset(term.parts) not in present}


def _select_forward(
    fit: Constrained,
    candidates: Terms,
    remaining: dict[str, Term],
    alpha: float,
    use_ceiling: bool,
    design: PermutationDesign,
    notes: tuple[str, ...],
) -> Selection:
    """Add terms until one of the stopping rules of Blanchet, Legendre and Borcard (2008) applies."""
    _validate_alpha(alpha, design)
    model, rows, null_columns, designs = fit.regression, [], [], []
    ceiling = _compute_ceiling(model, remaining) if use_ceiling else None
    stop_reason = "Stopped because no candidate was left to add."
    while extended_models := extend_model(model, remaining):
        best = max(extended_models, key=lambda name: extended_models[name].adjusted_r2)
        row, null, test_notes = tabulate_candidates(model, {best: extended_models[best]}, design)
        adjusted_r2, p = row["adjusted_r2"].item(), row["p"].item()
        remaining = {name: term for name, term in remaining.items() if name != best}
        if pd.isna(p):  # the blocks or plots allow no test of this candidate, nor then of its interactions
            untested = extended_models[best].design.terms[-1]
            remaining = {name: term for name, term in remaining.items() if not untested.is_part_of(term)}
            notes += test_notes
            continue
        if adjusted_r2 <= model.adjusted_r2:
            reason = "would not raise adjusted R²"
        elif ceiling is not None and adjusted_r2 > ceiling + 1e-12 and remaining:
            reason = (
                f"would raise adjusted R² to {format_number(adjusted_r2)}, "
                f"above all candidates' {format_number(ceiling)}"
            )
        elif p > alpha:
            reason = f"has p = {p:.3g}, above {alpha:g}"
        else:
            model = extended_models[best]
            rows.append(row)
            designs.append(model.design)
            null_columns.append(null[best].to_numpy())
            continue
        stop_reason = f"Stopped because the best candidate left, '{best}', {reason}."
        break
    table = pd.concat(rows) if rows else row.iloc[:0]
    return Selection(
        table=table,
        null=stack_null_distributions(null_columns, table.index),
        shuffles=design,
        notes=notes,
        start=fit,
        fit=fit.refit(format_terms(fit.env, model.design.terms)),
        candidates=candidates,
        stop_reason=stop_reason,
        ceiling=ceiling,
        alpha=alpha,
        direction="forward",
        alpha_to_remove=None,
        _designs=tuple(designs),
    )


def _select_by_p_value(
    fit: Constrained,
    candidates: Terms,
    additions: list[Term] | None,
    alpha: float,
    alpha_to_remove: float,
    design: PermutationDesign,
    notes: tuple[str, ...],
) -> Selection:
    """Run a backward elimination or, with ``additions``, a two-way selection."""
    _validate_alpha(alpha, design)
    validate_number("alpha_to_remove", alpha_to_remove, 0 if additions is None else alpha, 1)
    moves = list(select_stepwise(fit.regression, additions or [], alpha, alpha_to_remove, design))
    empty = pd.DataFrame(columns=["df", "gain", "F", "p", "adjusted_r2"], dtype=float)
    table = pd.concat([move.row for move in moves]) if moves else empty
    # A term can move more than once, and each row needs its own label.
    table = table.set_axis(number_duplicates(table.index))
    stop_reason = f"Stopped because no removable term has p above {alpha_to_remove:g}"
    if additions is not None:
        stop_reason += f", and no candidate has p of {alpha:g} or less, unless to return to an earlier model"
    return Selection(
        table=table,
        null=stack_null_distributions([move.null for move in moves], table.index),
        shuffles=design,
        notes=notes,
        start=fit,
        fit=fit.refit(format_terms(fit.env, moves[-1].model.design.terms)) if moves else fit,
        candidates=candidates,
        stop_reason=f"{stop_reason}.",
        ceiling=None,
        alpha=alpha,
        direction="backward" if additions is None else "two-way",
        alpha_to_remove=alpha_to_remove,
        _designs=tuple(move.tested_design for move in moves),
    )


def _validate_alpha(alpha: float, design: PermutationDesign) -> None:
    minimum_p = 1 / (len(design) + 1)
    if not isinstance(alpha, int | float) or not minimum_p <= alpha <= 1:
        raise DataError(
            f"alpha={alpha!r} must lie between the smallest possible p, {minimum_p:.3g}, and 1. "
            "Change alpha, or use more permutations.",
            Cause.INVALID_ARGUMENT,
            argument="alpha",
        )


def _compute_ceiling(model: Regression, candidates: dict[str, Term]) -> float:
    """Return the adjusted R² of the model with all candidates."""
    full_design = model.design.with_terms([*model.design.terms, *candidates.values()])
    if full_design.residual_df == 0:
        raise DataError(
            "All the candidates together saturate the model, so their adjusted R² is undefined. "
            "Name fewer candidates, or pass ceiling=False.",
            Cause.UNTESTABLE_MODEL,
            argument="ceiling",
        )
    return Regression(model.response, full_design).adjusted_r2
