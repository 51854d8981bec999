"""Finding a good config for each language and trait.

Start with `stages.search_language`, which reads as the steps of a search. The modules:

    space, strategy             which main SVMs may be tried, and in what order
    sample                      who is searched on, in which folds, and who is held out
    contest                     one trait's incumbent, and its outcomes so far
    finalists, winner           which whole models are compared, and which of them wins
    stages, budget              the order of the stages, and the time that each gets
    evaluator, journal          a job's outcome, from an earlier run or from a worker
    dispatch, workers, cluster  running jobs in other processes, or on a Dask cluster
    jobs, trial, committee      what a worker is asked, and how it does it
    store                       the term counts that a worker keeps between jobs
    summary                     what was found, and how it is printed
"""
