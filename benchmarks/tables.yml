# The runs behind docs/accuracy.md. A row's options go to `reegat train`, after its table's.
# MODEL stands for --components.reegat_rel.model. `limit` keeps a seeded sample of the training docs.

headline:
  split: test
  options: --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    conll04-minilm:
      title: CoNLL04, REEGAT, MiniLM-L6
      corpus: conll04
      options: --no-ner
    conll04-minilm-ner:
      title: CoNLL04, REEGAT and NER on one pass of MiniLM-L6
      corpus: conll04
    semeval-minilm:
      title: SemEval, REEGAT, MiniLM-L6
      corpus: semeval
      metric: semeval_macro_f
      options: --no-ner --epochs 7 MODEL.mark_entities true

papers:
  split: test
  rows:
    semeval-roberta:
      title: SemEval, REEGAT, roberta-base, 4 epochs
      corpus: semeval
      metric: semeval_macro_f
      published: "91.95"
      options: --no-ner --epochs 4 --encoder FacebookAI/roberta-base MODEL.mark_entities true
    semeval-roberta-long:
      title: SemEval, REEGAT, roberta-base, 7 epochs
      corpus: semeval
      metric: semeval_macro_f
      published: "91.95"
      options: --no-ner --epochs 7 --encoder FacebookAI/roberta-base MODEL.mark_entities true
    semeval-hagcn:
      title: SemEval, HAGCN, bert-base
      corpus: semeval
      metric: semeval_macro_f
      published: "91.51"
      options: >-
        --no-ner --epochs 3 --architecture hagcn --encoder google-bert/bert-base-uncased
        MODEL.mark_entities true MODEL.tok2vec.learn_rate_scale 0.12
    wiki80:
      title: Wiki80 val, REEGAT, bert-base, 19,639 of the 50,400 training rows
      corpus: wiki80_partial
      metric: rel_macro_f
      published: "87.64 (full train)"
      options: >-
        --no-ner --no-negatives --epochs 1 --encoder google-bert/bert-base-uncased
        MODEL.mark_entities true MODEL.graph.heads 8 MODEL.tok2vec.learn_rate_scale 0.12
    webnlg:
      title: WebNLG-star, HAGCN with NER, MiniLM-L6
      corpus: webnlg_star
      published: "92.9 (end to end)"
      options: >-
        --architecture hagcn --epochs 12 --encoder sentence-transformers/all-MiniLM-L6-v2
        --components.reegat_rel.max_sentence_gap 6
    scierc:
      title: SciERC, REEGAT, roberta-base
      corpus: scierc
      published: "68.5 (PURE, SciBERT)"
      options: >-
        --no-ner --epochs 6 --encoder FacebookAI/roberta-base
        MODEL.mark_entities true MODEL.tok2vec.learn_rate_scale 0.1

# The graph layers against the same model without them.
graph:
  split: dev
  seeds: [0, 1, 2]
  options: --no-ner --no-negatives --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    few-labels-graph:
      title: CoNLL04, 6 epochs, default
      corpus: conll04
      options: --epochs 6
    few-labels-plain:
      title: CoNLL04, 6 epochs, no graph
      corpus: conll04
      options: --epochs 6 MODEL.graph.layers 0 MODEL.head.score_nodes false
    few-labels-long-graph:
      title: CoNLL04, the fitted 18 epochs, default
      corpus: conll04
    few-labels-long-plain:
      title: CoNLL04, the fitted 18 epochs, no graph
      corpus: conll04
      options: MODEL.graph.layers 0 MODEL.head.score_nodes false
    many-labels-graph:
      title: Wiki80 small split, default
      corpus: wiki80_small
      options: --epochs 2
    many-labels-plain:
      title: Wiki80 small split, no graph
      corpus: wiki80_small
      options: --epochs 2 MODEL.graph.layers 0 MODEL.head.score_nodes false
    little-data-graph:
      title: Wiki80, 400 rows, default
      corpus: wiki80_small
      limit: 400
      options: --epochs 6
    little-data-plain:
      title: Wiki80, 400 rows, no graph
      corpus: wiki80_small
      limit: 400
      options: --epochs 6 MODEL.graph.layers 0 MODEL.head.score_nodes false
    little-data-no-names:
      title: Wiki80, 400 rows, relation nodes start at random
      corpus: wiki80_small
      limit: 400
      options: --epochs 6 MODEL.label_names false
    little-data-nodes-only:
      title: Wiki80, 400 rows, scored against the label names, no graph layers
      corpus: wiki80_small
      limit: 400
      options: --epochs 6 MODEL.graph.layers 0

# Starting from the ready-made weights, against the default encoder. NER is learned too.
entities:
  split: dev
  rows:
    conll04-spans:
      title: CoNLL04, `reegat_ner`
      corpus: conll04
    conll04-ner:
      title: CoNLL04, spaCy's NER
      corpus: conll04
      options: --config configs/shared.cfg
    scierc-spans:
      title: SciERC, 6 epochs, `reegat_ner`
      corpus: scierc
      options: --epochs 6
    scierc-spancat:
      title: SciERC, 6 epochs, spaCy's `spancat`
      corpus: scierc
      options: --epochs 6 --config configs/nested.cfg

# Both papers' ablations, with their own heads and none of the additions, on MiniLM-L6.
ablation:
  split: test
  corpus: semeval
  metric: semeval_macro_f
  options: >-
    --no-ner --epochs 2 MODEL.width null MODEL.label_names false MODEL.head.pair_aware false
    MODEL.graph.near_identity false --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    first-token:
      title: First token only
      published: "89.23"
      options: MODEL.graph.layers 0 MODEL.head.entities false
    r-bert:
      title: First token and entities (R-BERT)
      published: "89.81"
      options: MODEL.graph.layers 0
    graph-without-entities:
      title: Graph without entities
      published: "91.27"
      options: MODEL.head.entities false
    reegat:
      title: REEGAT as printed, 2 heads
      published: "91.95"
    reegat-16-heads:
      title: REEGAT, 16 heads
      options: MODEL.graph.heads 16
    words-only:
      title: Graph convolution over words only
      published: "88.78"
      options: --architecture hagcn MODEL.graph.attention false MODEL.graph.relation_neighbours false
    without-attention:
      title: Heterogeneous, without attention
      published: "89.62"
      options: --architecture hagcn MODEL.graph.attention false MODEL.graph.update_relations false
    without-update:
      title: Heterogeneous, without node update
      published: "90.83"
      options: --architecture hagcn MODEL.graph.update_relations false
    hagcn:
      title: HAGCN as printed, 2 layers
      published: "91.51"
      options: --architecture hagcn
    hagcn-1-layer:
      title: HAGCN, 1 layer
      published: "89.5"
      options: --architecture hagcn MODEL.graph.layers 1
    hagcn-5-layers:
      title: HAGCN, 5 layers
      published: "86.2"
      options: --architecture hagcn MODEL.graph.layers 5
