"""`evaluate`: methods, under a protocol, with optional sweeps."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from idspace import metrics
from idspace.errors import Failure, IdspaceError
from idspace.evaluation.dataset import Dataset, source_name
from idspace.evaluation.papers import PAPERS
from idspace.evaluation.protocols import Protocol
from idspace.evaluation.results import Evaluation, Result
from idspace.evaluation.splits import Labels, Trial
from idspace.evaluation.trials import TrialResult, TrialRunner
from idspace.io.recordings import AnyPath, Source
from idspace.kinds.options import ReadKeywords, ReadOptions, takes_read_options
from idspace.names import counted
from idspace.notes import collecting_notes, note
from idspace.recognition.blocks import BlockCache
from idspace.recognition.method import Method
from idspace.recognition.method_names import MethodLike, parse_method, parse_setting
from idspace.recognition.pretrained import Pretrained, settle_kind_and_model
from idspace.work import parallel_map


@takes_read_options
def evaluate(
    source: Source,
    probes: Sequence[Source] = (),
    *,
    kind: str | None = None,
    methods: Sequence[MethodLike] = (),
    pretrained: AnyPath | None = None,
    protocol: str | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    paper: str | None = None,
    transductive: bool = False,
    seed: int = 0,
    **options: Unpack[ReadKeywords],
) -> Evaluation:
    """Compare methods on labelled recordings.

    Parameters
    ----------
    source : Source
        A manifest, a folder with a folder for each person, or a dictionary of each person's recordings.
    probes : sequence of Source, optional
        Probe sets, for which `source` is the gallery.
    kind : str, optional
        The kind of the recordings, where they do not settle it.
    methods : sequence of str, estimator or Method, optional
        What to compare. By default, the default method.
    pretrained : path, optional
        A model that `pretrain` wrote, to evaluate in place of methods. It learns nothing from the data.
    protocol : str, optional
        A name with any parameters, such as "mkfd:n=14". docs/evaluation.md lists them.
    sweeps : mapping, optional
        Values to try in turn, by the name of a parameter of the methods or of the protocol.
    paper : {"mmc", "maksda", "mkfd"}, optional
        Run that paper's methods under its protocol.
    transductive : bool, default=False
        Also run the default and the semi-supervised methods with the probes as unlabelled data.
    seed : int, default=0
        For the protocol's random splits.

    Returns
    -------
    Evaluation
    """
    if paper:
        if paper not in PAPERS:
            raise IdspaceError(f"unknown paper {paper!r}: use {', '.join(PAPERS)}")
        methods = [*PAPERS[paper].methods, *methods]
        transductive = transductive or PAPERS[paper].transductive
        protocol = protocol or (None if probes else PAPERS[paper].protocol)
    settled, model = settle_kind_and_model(kind, source, pretrained, bool(methods))
    pretrains = False
    if protocol:
        Protocol.parse(protocol).check_probes(bool(probes))
        pretrains = Protocol.parse(protocol).pretrains and not probes
    parsed: Sequence[Method | Pretrained] = (
        [model] if model else [parse_method(method, settled, pretrains) for method in methods or ["default"]]
    )

    with collecting_notes() as notes:
        data = Dataset.read(source, probes, settled, ReadOptions(**options))
        protocol = protocol or (
            "probes" if probes else "sessions" if _labels(data, seed).has_sessions else "recordings"
        )
        runs = list(_runs(parsed, Protocol.parse(protocol), sweeps or {}, transductive))
        # A single pretraining, and a single test of it, need the features of each recording only once.
        cache = BlockCache(0) if pretrains and len(runs) == 1 else BlockCache()
        results = [_result_of(run, data, seed, cache) for run in runs]

    recordings = counted(len(data.recordings), f"{settled.name} recording")
    people = counted(len(set(data.people)), "person")
    return Evaluation(
        source_name(source, "recordings"),
        protocol,
        f"{recordings} of {people}. Protocol {protocol}. {Protocol.parse(protocol).description}",
        results,
        notes=list(dict.fromkeys(notes)),
        failures=[f"{each.recording}: {each.error}" for each in data.outcomes if isinstance(each, Failure)],
    )


@dataclass(frozen=True)
class _Run:
    """What gives one result."""

    method: Method | Pretrained
    protocol: Protocol
    sweep: tuple[str, Any] | None = None
    transductive: bool = False


def _runs(
    methods: Sequence[Method | Pretrained],
    protocol: Protocol,
    sweeps: Mapping[str, Sequence[Any]],
    transductive: bool,
) -> Iterator[_Run]:
    known = {name for method in methods for name in method.parameters()} | set(protocol.parameters)
    if unknown := set(sweeps) - known:
        raise IdspaceError(f"neither the protocol nor a method has the parameter {min(unknown)!r}")
    for method in methods:
        can_use_probes = method.is_semi_supervised or method.name.lower().startswith(
            ("default", Pretrained.name)
        )
        for run in list(_swept(method, protocol, sweeps)) or [_Run(method, protocol)]:
            yield run
            if transductive and can_use_probes:
                yield replace(run, transductive=True)


def _swept(
    method: Method | Pretrained, protocol: Protocol, sweeps: Mapping[str, Sequence[Any]]
) -> Iterator[_Run]:
    for name, values in sweeps.items():
        for given in values:
            value = parse_setting(f"{name}={given}")[1] if isinstance(given, str) else given
            if name in protocol.parameters:
                yield _Run(method, protocol.with_parameters(**{name: value}), (name, given))
            elif isinstance(method, Method) and name in method.parameters():
                yield _Run(method.with_parameters(**{name: value}), protocol, (name, given))


def _result_of(run: _Run, data: Dataset, seed: int, cache: BlockCache) -> Result:
    result = Result(run.method.name, sweep=run.sweep, transductive=run.transductive)
    observations = list(data.observations(range(len(data.outcomes))).values())
    if not observations:
        first = next(each for each in data.outcomes if isinstance(each, Failure))
        return replace(result, error=f"no recording can be used: {first.recording}: {first.error}")
    if run.protocol.splits_samples:
        data = data.by_sample()
    trials = _trials(run.protocol, data, seed)
    features = run.method.model.features if isinstance(run.method, Pretrained) else run.method.features
    if len(trials) > 1 and not (run.protocol.splits_samples or features.learns):
        # Do this here, or each of a cluster's workers would do it again.
        cache.fill(features, observations)

    with_threshold = run.protocol.name == "open" or (
        run.protocol.name == "probes" and _has_strangers(data, trials)
    )
    runner = TrialRunner(data, run.method, cache, with_threshold, run.transductive)
    start = time.perf_counter()
    try:
        trial_results = parallel_map(runner, trials, result.label, threaded=True)
    except IdspaceError as error:
        return replace(result, error=str(error))
    for name, cause in (error for each in trial_results for error in each.errors.items()):
        note(f"{name}: {cause}")
    matrices = [matrix for each in trial_results for matrix in each.matrices if matrix.probes]
    return replace(
        result,
        seconds=time.perf_counter() - start,
        matrices=[matrix for matrix in matrices if not matrix.is_same_view],
        same_view=[matrix for matrix in matrices if matrix.is_same_view],
        separability=_mean_separability(trial_results),
        templates=(trial_results[0].templates, trial_results[0].whose),
    )


def _has_strangers(data: Dataset, trials: list[Trial]) -> bool:
    def people(indices: Iterable[int]) -> set[str | None]:
        return {data.recordings[index].person for index in indices}

    return any(people(each.probes) - people(each.gallery) for trial in trials for each in trial.rounds)


def _trials(protocol: Protocol, data: Dataset, seed: int) -> list[Trial]:
    """The trials that have something to probe. Who takes no part in them is noted."""
    labels = _labels(data, seed)
    trials = [
        trial
        for trial in protocol.trials(labels)
        if any(len(each.probes) and len(each.gallery) for each in trial.rounds)
    ]
    if not trials:
        raise IdspaceError(f"the {protocol.name} protocol finds nobody with enough recordings")
    parts = [trial.training for trial in trials] + [each.probes for trial in trials for each in trial.rounds]
    left_out = np.setdiff1d(labels.people, labels.people[np.concatenate(parts)])
    if left_out.size:
        note(f"left out by the {protocol.name} protocol: {', '.join(left_out)}")
    return trials


def _labels(data: Dataset, seed: int) -> Labels:
    random = np.random.default_rng(seed)
    return Labels(data.people, data.sessions, np.array(data.sets), data.views, data.walks, random)


def _mean_separability(results: Sequence[TrialResult]) -> metrics.Separability | None:
    """Of the trials that probe several people, and some of them more than once."""
    figures = [
        metrics.separability(each.templates, each.whose)
        for each in results
        if 1 < len(set(each.whose)) < len(each.whose)
    ]
    return metrics.Separability(*np.mean(figures, axis=0).tolist()) if figures else None
