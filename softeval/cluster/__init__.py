"""Soft clustering algorithms of the literature, as scikit-learn estimators."""

from softeval.cluster.ce3 import CE3
from softeval.cluster.decision_theoretic import DecisionTheoreticRoughCMeans
from softeval.cluster.density import ThreeWayDBSCAN
from softeval.cluster.ecm import EvidentialCMeans
from softeval.cluster.eknn import EKNNClus
from softeval.cluster.evclus import EVCLUS
from softeval.cluster.fuzzy import FuzzyCMeans, NoiseClustering
from softeval.cluster.medoids import ThreeWayKMedoids
from softeval.cluster.peaks import ThreeWayDensityPeaks
from softeval.cluster.possibilistic import PossibilisticCMeans, PossibilisticFuzzyCMeans
from softeval.cluster.rough import PiRoughKMeans, RoughGaussianKMeans, RoughKMeans
from softeval.cluster.three_way import ShadowedCMeans, ThreeWayCMeans

__all__ = [
    "CE3",
    "EVCLUS",
    "DecisionTheoreticRoughCMeans",
    "EKNNClus",
    "EvidentialCMeans",
    "FuzzyCMeans",
    "NoiseClustering",
    "PiRoughKMeans",
    "PossibilisticCMeans",
    "PossibilisticFuzzyCMeans",
    "RoughGaussianKMeans",
    "RoughKMeans",
    "ShadowedCMeans",
    "ThreeWayCMeans",
    "ThreeWayDBSCAN",
    "ThreeWayDensityPeaks",
    "ThreeWayKMedoids",
]
