title: "spacy-reegat"
description: "Train, evaluate and package a pipeline that finds entities and their relations."

# Override these as in: spacy project run train . --vars.corpus conll04
vars:
  # sample, conll04, semeval, scierc, webnlg, webnlg_star, wiki80, wiki80_small or docred.
  # Addresses and checksums are in scripts/corpora.json. WebNLG is CC BY-NC-SA 4.0: not for
  # commercial use. The texts of Wiki80 and DocRED are Wikipedia's, under CC BY-SA.
  corpus: "sample"
  # A folder that holds the public corpus. Without one, the corpus is downloaded.
  source: ""
  encoder: "sentence-transformers/all-MiniLM-L6-v2"
  architecture: "reegat"
  # Further options for `reegat train`, such as "--no-ner --epochs 4".
  options: ""
  # For the `table` command: a table of benchmarks/tables.yml.
  table: "headline"
  name: "relations"
  version: "0.1.0"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  train: [corpus, fit]
  all: [corpus, fit, evaluate, package]
  ready-made: [ready-made-fit, ready-made-evaluate]

commands:
  - name: corpus
    help: "Fetch the corpus, check it, and convert it to train, dev and test files."
    script:
      - "python -m scripts corpus ${vars.corpus} --source \"${vars.source}\""

  - name: fit
    help: "Train a pipeline into training/model-best, replacing the one that is there."
    script:
      - >-
        python -m spacy_reegat train corpus/${vars.corpus}/train.jsonl
        --dev corpus/${vars.corpus}/dev.jsonl -o training --overwrite
        --encoder ${vars.encoder} --architecture ${vars.architecture} ${vars.options}
    deps: ["corpus/${vars.corpus}/train.jsonl", "corpus/${vars.corpus}/dev.jsonl"]
    outputs: ["training/model-best", "training/model-last"]

  - name: evaluate
    help: "Score training/model-best on the corpus's test data."
    script:
      - >-
        python -m spacy_reegat evaluate training/model-best corpus/${vars.corpus}/test.jsonl
        -o metrics/${vars.corpus}.json --overwrite

  - name: package
    help: "Build a pip package of training/model-best."
    script:
      - >-
        python -m spacy package training/model-best packages
        --name ${vars.name} --version ${vars.version} --build wheel --force

  - name: table
    help: "Run the unfinished rows of an accuracy table, and rewrite it in docs/accuracy.md."
    script:
      - "python benchmarks/accuracy.py ${vars.table} --source \"${vars.source}\""

  - name: ready-made-fit
    help: "Rebuild the pipeline that ships in the package. A stopped run goes on."
    script:
      - "python -m scripts ready-made spacy_reegat/en_reegat --source \"${vars.source}\""

  - name: ready-made-evaluate
    help: "Score it on the test sets, and rewrite the model card's tables."
    script:
      - "python benchmarks/ready_made.py test --source \"${vars.source}\""
