"""The evidence of the checks of spread, coverage and far misses, against arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from prepared import Z, case_of, levels, result_of, swing
from pytest import approx
from scipy import stats

from regreport.checks.evidence import Evidence
from regreport.checks.skips import CONSTANT, FEW_UNITS, FEW_VALUES, NO_LEVEL, SAME_ERROR
from regreport.checks.spread import coverage, crossing, funnel, gross, outliers, uneven_levels
from regreport.checks.spread.coverage import Breach, Claim
from regreport.schema.checks import Metric
from regreport.schema.findings import Finding, Skip
from regreport.schema.predictions import Labels
from regreport.stats.contrasts import contrast_levels

both_signs = pytest.mark.parametrize("sign", [1, -1])


class TestFunnels:
    @staticmethod
    def along(widths, sizes, predicted=1000.0):
        x = np.repeat(np.arange(len(sizes), dtype=float), sizes)
        return funnel.with_sizes(case_of(np.repeat(widths, sizes) * swing(len(x)), predicted, {"x": x}, features="x"))

    @staticmethod
    def between(widths, sizes):
        errors = np.repeat(widths, sizes) * swing(sum(sizes)) * np.resize([0.5, 0.5, 1.5, 1.5], sum(sizes))
        return funnel.with_sizes(case_of(errors, columns={"g": levels(sizes)}, segments="g"))

    def test_the_bound_of_a_ratio_allows_for_the_uneven_variance(self):
        case = self.along([1, 3], [160, 40])
        found = funnel.measure(case, case.features[0], 0.01)
        gap, shares = 3 / 4 - 1 / 2, np.array([0.8, 0.2])  # of d / (d + median d)
        design_effect = (shares**3).sum() / shares.prod()
        error = np.sqrt(gap**2 * shares.prod() * design_effect * (1 / 160 + 1 / 40))
        highest = 3 * np.exp(Z * 4 * error)
        assert (found.effect, found.size, found.effect_high, found.bound) == approx((3, 2, highest, highest / 1.5))
        assert found.share == approx(1 - design_effect / 200) and found.detail == funnel.Widths(3, 1)
        assert [region.rows().sum() for region in found.regions] == [40, 160]

    @pytest.mark.parametrize(("lowest", "percent"), [(10, approx((0.1, 0.2))), (0, None), (-10, None)])
    def test_widths_are_also_shares_of_a_positive_prediction(self, lowest, percent):
        case = self.along([2, 4, 5], [40] * 3, np.repeat([lowest, 30.0, 50], 40))
        assert funnel.measure(case, case.prediction, 0.01).detail == funnel.Widths(5, 2, percent)

    def test_distances_are_capped_on_the_error_scale_and_given_at_the_usual_horizon(self):
        predicted, percent = np.tile([100.0, 100, 300, 300], 50), np.repeat(np.arange(1.0, 101), 2) * swing(200)
        case = replace(case_of(predicted * percent / 100, predicted, scale="relative"), growth=np.full(200, 2.0))
        distances = np.minimum(np.abs(percent), 99) / 2 * predicted / 100
        sizes = funnel.with_sizes(case)
        assert sizes.distances == approx(distances)
        assert sizes.signal.values + sizes.signal.mean == approx(distances / (distances + np.median(distances)))

    def test_there_is_no_funnel_without_a_spread_that_varies(self):
        case = case_of(swing(40))
        assert funnel.with_sizes(case).flat == Skip(SAME_ERROR)
        assert "accounts for all" in funnel.with_sizes(case.corrected(swing(40) * (1 - 1e-9), [])).flat.reason

    @pytest.mark.parametrize(("widths", "ratio"), [([4, 4, 4, 1], 4), ([1, 4, 4, 9], 3), ([4, 4, 4, 5.6], 1.4)])
    def test_a_level_is_set_against_the_rest_and_a_wide_one_comes_first(self, widths, ratio):
        case = self.between(widths, [200] * 4)
        found = funnel.measure(case, case.segments[0], 0.01)
        contrasts, widths = contrast_levels(case.signal.sums[case.segments[0]]), np.array(widths)
        rest = (widths.sum() - widths) / 3
        highest = (np.maximum(widths / rest, rest / widths) * np.exp(Z * 4 * contrasts.error)).max()
        assert found.regions[0].where[0].levels == ["d"] and found.detail == funnel.Widths(
            approx(widths[3]), approx(rest[3])
        )
        assert (found.effect, found.effect_high) == approx((ratio, highest))
        assert found.p == approx(4 * contrasts.p_values()[3], rel=1e-6, abs=0)

    def test_a_level_that_is_wider_only_by_its_tail_is_no_change(self):
        distances = np.concatenate([np.tile(np.repeat([0.1, 0.1, 0.1, 3, 3], 2), 20), np.ones(200)])
        case = case_of(distances * swing(400), columns={"g": levels([200, 200])}, segments="g")
        assert funnel.measure(funnel.with_sizes(case), case.segments[0], 0.01).p == 1
        assert uneven_levels._compare(case, case.segments[0].codes, np.arange(400)) == (1, 1)

    def test_evening_out_divides_by_the_usual_width_at_that_place(self):
        case = self.along([1, 2, 6], [40] * 3)
        assert funnel.even_out(case, result_of("funnel", case.features[0]), []).distances == approx(np.full(120, 3))
        case = self.between([1, 4], [40, 20])
        shrunk = np.repeat([(40 + 2 * 2) / 42, (80 + 2 * 2) / 22], [40, 20])
        assert funnel.even_out(case, result_of("funnel", case.segments[0]), []).distances == approx(
            case.distances * 2 / shrunk
        )

    def test_uneven_levels_are_measured_about_their_own_medians_at_like_predictions(self):
        size, three, two = (np.arange(320) // step % 2 for step in (160, 2, 4))
        errors = swing(320) * (1 + 9 * size) * (1 + 2 * three) * (1 + 1.2 * two)
        case, rows = case_of(errors, 100.0 + 100 * size), np.arange(320)
        named = {"two": two, "size": size, "three": three, "none": rows // 8 % 2}
        groupings = [uneven_levels.Grouping(name, codes, rows) for name, codes in named.items()]
        found = uneven_levels.uneven_levels(case, groupings, 0.01)
        assert [(each.name, each.ratio) for each in found] == [("three", approx(3)), ("two", approx(2.2))]
        ratio, p = uneven_levels._compare(replace(case, scaled=errors - 50 * three), three, rows)
        assert (ratio, 4 * p) == approx((3, found[0].p), abs=0, rel=1e-6)
        assert uneven_levels.uneven_levels(case, groupings, 0.99 * found[1].p) == found[:1]


def claim(level, held, rows=200, *, ties=0, is_interval=True, **fields):
    """That holds the first so many rows, and so many more if ties count."""
    return Claim(level, is_interval, lambda: (np.arange(rows) < held, np.arange(rows) < held + ties), **fields)


class TestCoverage:
    CASE = case_of(swing(200), columns={"g": levels([100, 90, 10]), "x": np.arange(200.0)}, segments="g", features="x")

    def overall(self, *claims):
        return coverage.measure_claims(self.CASE, None, list(claims), 0.01)

    def test_an_actual_at_an_end_counts_either_way(self):
        strictly, at_most = coverage._held(np.arange(5.0), np.ones(5), np.full(5, 3.0))
        assert (strictly.tolist(), at_most.tolist()) == ([0, 0, 1, 0, 0], [0, 1, 1, 1, 0])

    @pytest.mark.parametrize(
        ("level", "held", "ties", "gap", "limit"),
        [
            (0.8, 140, 6, 0.07, 0.05),
            (0.8, 174, 6, 0.07, 0.05),
            (0.04, 16, 0, 0.04, 0.02),
            (0.96, 184, 0, 0.04, 0.02),
            (0.5, 80, 40, 0, 0.05),
        ],
    )
    def test_it_is_a_binomial_test_with_ties_in_the_claims_favour(self, level, held, ties, gap, limit):
        found, binomial = self.overall(claim(level, held, ties=ties)), stats.binom(200, level)
        error = binomial.std() / 200
        assert found.p == approx(min(1, 2 * binomial.cdf(held + ties), 2 * binomial.sf(held - 1)))
        assert (found.effect, found.size, found.share) == approx((gap, gap / limit, gap / error))
        assert (found.effect_high, found.bound) == approx((gap + Z * error, (gap + Z * error) / limit))
        assert found.detail.observed.value == approx((held + ties) / 200)

    @pytest.mark.parametrize(
        ("other", "is_named"),
        [
            (claim(0.5, 30, is_interval=False), False),  # an interval is easier to act on
            (claim(0.5, 30, assumed=True), False),
            (claim(0.5, 30), True),
            (claim(0.5, 76), False),
        ],
    )
    def test_of_the_failures_that_matter_a_stated_interval_is_named_first(self, other, is_named):
        assert self.overall(other, claim(0.9, 150)).detail.level == (0.5 if is_named else 0.9)

    def test_without_such_a_failure_the_least_likely_claim_is_named_and_the_widest_bound_given(self):
        found = self.overall(claim(0.5, 92), claim(0.96, 186), claim(0.8, 160))
        assert found.detail.level == 0.96 and found.p == approx(6 * stats.binom.cdf(186, 200, 0.96))
        assert (found.effect_high, found.bound) == approx(
            (0.04 + Z * 0.5 / 200**0.5, (0.03 + Z * (0.0384 / 200) ** 0.5) / 0.02)
        )

    def test_a_claim_that_matters_is_named_before_a_surer_one_that_does_not(self):
        case, claims = case_of(swing(4000)), [claim(0.5, 1840, 4000), claim(0.01, 66, 4000, is_interval=False)]
        assert coverage.measure_claims(case, None, claims, 0.01).detail.level == 0.01

    def test_the_level_with_the_widest_gap_is_set_beside_the_others_and_small_ones_are_not_judged(self):
        held = np.repeat([True, False, True, False, False], [70, 30, 60, 30, 10])
        found = coverage.measure_claims(
            self.CASE, self.CASE.segments[0], [Claim(0.9, True, lambda: (held, held))], 0.01
        )
        assert found.regions[0].where[0].levels == ["b"] and found.p == approx(
            4 * stats.binom.cdf(60, 90, 0.9), rel=1e-6, abs=0
        )
        assert (found.detail.observed.value, found.detail.elsewhere) == approx((60 / 90, 70 / 110))

    def test_a_number_is_judged_in_bands_of_fifty_rows(self):
        found = coverage.measure_claims(self.CASE, self.CASE.features[0], [claim(0.9, 150)], 0.01)
        assert np.flatnonzero(found.regions[0].rows()).tolist() == list(range(150, 200))

    def test_why_it_cannot_be_judged(self):
        case = case_of(swing(90), columns={"g": levels([18] * 5), "x": np.arange(90.0)}, segments="g", features="x")
        found = [coverage.measure_claims(case, column, [claim(0.5, 45, 90)], 0.01) for column in case.columns]
        assert found == [Skip(CONSTANT), Skip(FEW_VALUES, 100), Skip(NO_LEVEL, 20)]
        tiny, claims = case_of(swing(10)), [claim(0.5, 5, 10)] * 2  # ten misses have a p-value of 4 / 1024
        assert coverage.measure_claims(tiny, None, claims, 0.0039) == Skip(FEW_UNITS)
        assert coverage.measure_claims(tiny, None, claims, 0.0040).p == 1

    def test_clusters_whose_errors_share_a_sign_are_few_trials_even_if_none_is_missed(self):
        owner = np.arange(400) // 20
        alike, mixed = (
            case_of(errors, columns={"owner": owner}, cluster="owner") for errors in (swing(20)[owner], swing(400))
        )
        held = np.arange(400) % 20 < 12
        found = [
            coverage.measure_claims(case, None, [Claim(0.8, True, lambda: (held, held))], 0.01)
            for case in (alike, mixed)
        ]
        assert found[0].p > 0.05 and found[1].p < 1e-9

    def test_every_interval_and_quantile_is_a_claim(self):
        case, ends = self.CASE, (np.full(200, 1000.0), np.full(200, 1002.0))
        assert coverage.columns(case) == []
        forecast = replace(case.forecast, quantiles={0.7: ends[1]}, intervals={0.8: ends}, assumed_level=True)
        claims = coverage._claims(replace(case, forecast=forecast))
        found = [(each.level, each.is_interval, each.assumed, each.held()[1].mean()) for each in claims]
        assert found == [(0.8, True, True, 0.5), (0.7, False, False, 1)]
        assert coverage.columns(replace(case, forecast=forecast)) == [None, *case.columns]

    def test_in_groups_a_few_claims_stand_for_all(self):
        claims = [claim(level, 0) for level in (0.2, 0.6, 0.8, 0.95)]
        claims += [claim(level, 0, is_interval=False) for level in (0.01, 0.04, 0.3, 0.6, 0.99)]
        assert [chosen.level for chosen in coverage._representative(claims)] == [0.6, 0.95, 0.04, 0.6, 0.99]

    @both_signs
    @pytest.mark.parametrize(
        ("gap", "reach", "stands_out"), [(0.11, 0.05, True), (0.09, 0.05, False), (0.04, 0.01, False)]
    )
    def test_a_place_stands_out_by_more_than_its_interval_and_the_gap_that_matters(self, sign, gap, reach, stands_out):
        breach = Breach(0.9, True, Metric(0.6, 0.6 - reach, 0.6 + reach), 0.6 + sign * gap)
        assert breach.stands_out(0.05) == stands_out

    @pytest.mark.parametrize(
        ("overall", "causes"), [("pass", [None, "x", None, None]), ("problem", [None, "x", None, "all"])]
    )
    def test_a_failure_echoes_the_overall_one_or_a_stronger_one_along_a_like_column(self, overall, causes):
        x = np.arange(200.0)
        case = case_of(
            swing(200),
            columns={"x": x, "minus": -x, "other": x // 2 % 2, "like": x % 3},
            features=["x", "minus", "other", "like"],
        )
        results = [result_of("coverage", status=overall)]
        for column, share, elsewhere in zip(case.features, (9, 8, 7, 6), (0.9, 0.9, 0.9, 0.6), strict=True):
            results.insert(
                1,
                result_of("coverage", column, detail=Breach(0.9, True, Metric(0.6, 0.5, 0.7), elsewhere), share=share),
            )
        assert [r.echo_of and (r.echo_of.on or "all") for r in coverage.attribute_coverage(case, results)[1:]] == causes

    def test_a_row_crosses_if_any_quantile_is_below_a_lower_one_by_more_than_round_off(self):
        case, rows = (
            case_of(swing(200)),
            np.array([[1, 2, 3], [2, 1, 3], [1, 3, 2], [2, 2 - 1e-13, 2]] + [[1, 1, 1]] * 196),
        )
        quantiles = dict(zip((0.1, 0.5, 0.9), rows.T, strict=True))
        found = crossing.measure(replace(case, forecast=replace(case.forecast, quantiles=quantiles)), None, 0.01)
        assert found == Evidence(None, 0.01, 1, bound=1, real=True, detail=found.detail) and found.detail.rows == 2


class TestFarMisses:
    @pytest.mark.parametrize(
        ("floor", "ceiling", "exact", "left"),
        [(30, 5, 0, 70), (29, 5, 29, 100), (30, 40, 0, 60), (1, 1, 30, 70), (100, 0, 0, 100)],
    )
    def test_a_crowd_at_one_end_or_of_exact_rows_says_nothing_of_the_tail(self, floor, ceiling, exact, left):
        actual = np.concatenate([np.zeros(floor), np.arange(1, 101 - floor - ceiling), np.full(ceiling, 999)])
        assert gross.informative_rows(actual, np.arange(100) < exact).sum() == left

    def test_a_distance_is_from_the_median_in_typical_errors(self):
        errors = np.array([-2, -2, -1, 0, 0, 0, 2, 2, 30.0])
        informative = np.arange(9) != 2
        assert gross.distances_of(errors + 5, informative) == approx(np.abs(errors) * informative * 1.2816 / 2)

    @both_signs
    @pytest.mark.parametrize(
        ("losses", "rest", "allowed"),
        [
            ([40] * 5, -1, True),
            ([50] * 4, -1, False),
            ([40] * 5, 1, False),
            ([40] * 5, -0.2, False),  # the other rows are within chance of zero
            ([40] * 5, -0.22, True),
            ([100] * 20, -1, False),  # far more than the predictions allow for
            ([40] * 8 + [-40] * 2, -1, False),
        ],
    )
    def test_rare_losses_are_allowed_for_if_the_other_rows_make_up_for_them(self, sign, losses, rest, allowed):
        errors = sign * np.append(rest + swing(200), losses)
        assert gross._is_allowed_for(np.abs(errors) > 9, errors) == allowed

    @pytest.mark.parametrize("counts", [(12, 0, 0), (14, 6, 0), (15, 3, 2), (3, 6, 11), (0, 0, 12)])
    def test_misses_gather_by_pearsons_test(self, counts):
        sizes = np.array([40, 80, 120])
        far = np.concatenate([np.arange(size) < count for size, count in zip(sizes, counts, strict=True)])
        p = stats.chisquare(counts, sizes * sum(counts) / 240).pvalue
        assert gross._gathers(far, np.repeat([0, 1, 2], sizes)) == (p < 1e-6)

    @both_signs
    @pytest.mark.parametrize(
        ("high", "low", "size", "is_pattern"),
        [(10, 0, 20, True), (9, 0, 20, False), (10, 2, 20, False), (10, 0, 19, False)],
    )
    def test_ten_misses_in_one_direction_in_a_level_that_can_be_judged_are_a_pattern(
        self, sign, high, low, size, is_pattern
    ):
        errors = 100 + sign * np.repeat([50.0, -50, 0], [high, low, 200 - high - low])
        labels = Labels(np.repeat([0, 1, 2], [size, 100, 100 - size]), list("abc"))
        assert gross._is_a_pattern(errors != 100, errors, [], [labels]) == is_pattern

    def test_gross_misses_are_given_largest_first_with_the_loss_without_them(self):
        found = outliers.measure(case_of(np.append([40, -50], swing(98))), None, 0.01)
        assert (found.effect, found.size) == approx((4100 / 4198, 41000 / 4198)) and not found.harmless
        assert found.detail == outliers.FarMisses(True, 2, [2, 1], approx((41.98**0.5, 1)))

    @pytest.mark.parametrize(("rows", "bound"), [(50, 0), (48, np.inf)])
    def test_it_takes_fifty_rows_to_rule_far_misses_out(self, rows, bound):
        assert outliers.measure(case_of(swing(rows), 100.0 + np.arange(rows)), None, 0.01).bound == bound

    @pytest.mark.parametrize(("rows", "effect", "loss"), [(9, None, None), (10, 0.4, (3, 2))])
    def test_the_figures_of_under_ten_far_misses_are_withheld_with_the_rows(self, rows, effect, loss):
        detail = outliers.FarMisses(True, rows, [4, 7], (3, 2))
        found = detail.redact(Finding("outliers", None, None, "problem", effect=0.4, detail=detail))
        assert (found.effect, found.detail) == (effect, outliers.FarMisses(True, rows, [], loss))

    @pytest.mark.parametrize(("actuals", "code"), [((-9999, -9999), -9999), ((9999, 9998), None), ((9990, 9990), None)])
    def test_gross_actuals_that_are_all_the_same_nines_are_a_code(self, actuals, code):
        case = case_of(np.append(np.array(actuals) - 1000, swing(98)), not_missing="-9999")
        assert outliers.measure(case, None, 0.01).detail.code == code
