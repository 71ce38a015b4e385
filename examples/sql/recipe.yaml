# Questions answered in SQL, checked by running them. From this folder: caspo run recipe.yaml
name: sql
model: HuggingFaceTB/SmolLM2-135M-Instruct
rounds: 2
system: |-
  CREATE TABLE books (title TEXT, genre TEXT, price INT, pages INT, year INT);
  Reply with one SQLite query.
data:
  train: problems.jsonl
  rule: checker.py:same_rows
  columns:
    solution: answer  # the warm-up imitates the gold queries
sft:
  problems: 32
  batch_size: 2
  learning_rate: 1e-4
steps:
  delimiter: line
generate:
  max_tokens: 96
evaluate:
  strategies: [greedy, cat]
  max_tokens: 96
