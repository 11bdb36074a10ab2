"""Compare and evaluate hard, fuzzy, possibilistic, rough, three-way and evidential clusterings."""

import importlib
from types import ModuleType

from softeval.analysis.consensus.consensus import Consensus, Mode, consensus
from softeval.analysis.consensus.relabel import ClusterMatch, match_clusters, relabel
from softeval.analysis.scoring.accumulator import Accumulator
from softeval.analysis.scoring.calibration import Calibration, calibration
from softeval.analysis.scoring.compare import compare
from softeval.analysis.scoring.explain import Explanation, explain
from softeval.analysis.scoring.pairwise import pairwise
from softeval.analysis.scoring.tradeoff import tradeoff
from softeval.analysis.scoring.validate import validate
from softeval.analysis.selection.grid import Selection, select
from softeval.analysis.selection.scorer import make_scorer
from softeval.analysis.selection.stability import Stability, stability
from softeval.analysis.uncertainty.chance import Chance, chance
from softeval.analysis.uncertainty.difference import difference
from softeval.analysis.uncertainty.estimate import estimate
from softeval.errors import InputError, SoftevalError, SoftevalWarning, SolverError, TooLargeError
from softeval.inputs.alignment import align
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import as_features
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.reading import read
from softeval.io.writing import write
from softeval.measures.calibration import calibration_error
from softeval.measures.classical.frobenius import frobenius_rand
from softeval.measures.classical.information import ami, nmi, variation_of_information
from softeval.measures.classical.matching import accuracy, f_measure
from softeval.measures.covers.by_clusters import best_match, overlapping_nmi
from softeval.measures.covers.by_pairs import BCubed, bcubed, omega_index
from softeval.measures.covers.element_centric import element_centric
from softeval.measures.door.registration import register_measure
from softeval.measures.evidential.credal_rand import credal_rand, nonspecificity
from softeval.measures.evidential.partition_distance import partition_distance
from softeval.measures.evidential.rand_alpha import rand_alpha
from softeval.measures.matching_distance import matching_distance
from softeval.measures.orthopartition.entropy import logical_entropy
from softeval.measures.orthopartition.nmi import soft_nmi
from softeval.measures.orthopartition.purity import soft_purity
from softeval.measures.orthopartition.rough_rand import coverage, lower_rand, rough_rand
from softeval.measures.pair_counting.correlation import pair_correlation
from softeval.measures.pair_counting.counts import PairCounts
from softeval.measures.pair_counting.indices import (
    adjusted_rand_index,
    dice_index,
    fowlkes_mallows_index,
    jaccard_index,
    pair_counts,
    rand_index,
)
from softeval.measures.set_valued.evidential_pairs import EvidentialPairs, evidential_pairs
from softeval.measures.set_valued.hits import CredalRates, credal_rates, set_accuracy
from softeval.measures.subset_similarity import subset_similarity
from softeval.measures.transport.api import distributional, transport, transport_distance
from softeval.measures.validity.crispness import (
    modified_partition_coefficient,
    partition_coefficient,
    partition_entropy,
)
from softeval.measures.validity.fuzzy import (
    fukuyama_sugeno,
    fuzzy_hypervolume,
    kwon,
    pbmf,
    xie_beni,
)
from softeval.measures.validity.rough import (
    calinski_harabasz,
    davies_bouldin,
    rough_alpha,
    rough_davies_bouldin,
    rough_dunn,
)
from softeval.measures.validity.silhouettes import fuzzy_silhouette, silhouette
from softeval.partitions.base import CredalPartition, HardPartition, Partition, register_kind
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.possibilistic import PossibilisticPartition
from softeval.partitions.rough import RoughPartition
from softeval.partitions.three_way import ThreeWayPartition
from softeval.registry import MeasureInfo, list_formats, list_kinds, list_measures, measure_info
from softeval.results import Bounds, Estimate, TransportResult
from softeval.statistics.pair import AlignedPair

__version__ = "0.4.0"

__all__ = [
    "Accumulator",
    "AlignedPair",
    "BCubed",
    "Bounds",
    "Calibration",
    "Chance",
    "ClusterMatch",
    "Consensus",
    "CredalPartition",
    "CredalRates",
    "Estimate",
    "EvidentialPairs",
    "Explanation",
    "FuzzyPartition",
    "HardPartition",
    "InputError",
    "MeasureInfo",
    "Mode",
    "PairCounts",
    "ParsedFile",
    "Partition",
    "PossibilisticPartition",
    "RawFile",
    "RoughPartition",
    "Selection",
    "SoftevalError",
    "SoftevalWarning",
    "SolverError",
    "Stability",
    "ThreeWayPartition",
    "TooLargeError",
    "TransportResult",
    "accuracy",
    "adjusted_rand_index",
    "align",
    "ami",
    "as_features",
    "as_partition",
    "bcubed",
    "best_match",
    "calibration",
    "calibration_error",
    "calinski_harabasz",
    "chance",
    "compare",
    "consensus",
    "coverage",
    "credal_rand",
    "credal_rates",
    "davies_bouldin",
    "dice_index",
    "difference",
    "distributional",
    "element_centric",
    "estimate",
    "evidential_pairs",
    "explain",
    "f_measure",
    "fowlkes_mallows_index",
    "frobenius_rand",
    "fukuyama_sugeno",
    "fuzzy_hypervolume",
    "fuzzy_silhouette",
    "jaccard_index",
    "kwon",
    "list_formats",
    "list_kinds",
    "list_measures",
    "logical_entropy",
    "lower_rand",
    "make_scorer",
    "match_clusters",
    "matching_distance",
    "measure_info",
    "modified_partition_coefficient",
    "nmi",
    "nonspecificity",
    "omega_index",
    "overlapping_nmi",
    "pair_correlation",
    "pair_counts",
    "pairwise",
    "partition_coefficient",
    "partition_distance",
    "partition_entropy",
    "pbmf",
    "rand_alpha",
    "rand_index",
    "read",
    "register_format",
    "register_kind",
    "register_measure",
    "relabel",
    "rough_alpha",
    "rough_davies_bouldin",
    "rough_dunn",
    "rough_rand",
    "select",
    "set_accuracy",
    "silhouette",
    "soft_nmi",
    "soft_purity",
    "stability",
    "subset_similarity",
    "tradeoff",
    "transport",
    "transport_distance",
    "validate",
    "variation_of_information",
    "write",
    "xie_beni",
]


def __getattr__(name: str) -> ModuleType:
    """Load the heavy subpackages on first use."""
    if name in ("cluster", "plot", "study", "testing"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
