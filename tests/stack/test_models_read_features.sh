#!/usr/bin/env bash
# Models read features. Only launch commands and reports may know a framework, an engine or a year.
set -euo pipefail

names='\<FRAMEWORK_[A-Z]+\>|\<SERVE_(VLLM|SGLANG|TRTLLM|GENERIC)\>'
years='software_year|software(\.|->)year|\<20[12][0-9]\>'
comparisons='(framework|(\.|->)engine) *[=!]= *[^U ]|switch \(.*(framework|(\.|->)engine)\)'

# Comments may speak of years, and a message may look a name up.
failed=0
while IFS= read -r -d '' file; do
    if perl -0777 -pe 's{/\*.*?\*/}{"\n" x ($& =~ tr/\n//)}gse; s/FRAMEWORK_NAMES//g' "$file" |
        grep -n -H --label="$file" -E "$names|$years|$comparisons"; then
        failed=1
    fi
done < <(find src -name '*.[ch]' -print0 | grep -z -E '^src/(perf|ops|train|serve|plan)/')
exit "$failed"
