%%FUNCTION%%() {
    local flags=(%%FLAGS%%)
    local presets=(%%PRESETS%%)
    local keys=(%%KEYS%%)
    local choices=(%%CHOICES%%)

    # Bash splits words at `=`, so the whole word is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT}
    local word=${line##*[[:space:]]}
    line=${line%"$word"}
    line=${line%"${line##*[![:space:]]}"}
    local previous=${line##*[[:space:]]}

    local candidates=() candidate
    case $previous in
        -c | --config) ;;
        --preset) candidates=("${presets[@]}") ;;
        --completions) candidates=(bash zsh fish) ;;
        --explain) candidates=("${keys[@]%=}") ;;
        *)
            case $word in
                -*) candidates=("${flags[@]}") ;;
                *=*) candidates=("${choices[@]}") ;;
                *) candidates=("${keys[@]}") ;;
            esac
            ;;
    esac

    COMPREPLY=()
    for candidate in "${candidates[@]}"; do
        [[ $candidate == "$word"* ]] || continue
        [[ $candidate == *= ]] && compopt -o nospace 2>/dev/null
        [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && candidate=${candidate#*=}
        printf -v candidate %q "$candidate"
        COMPREPLY+=("$candidate")
    done
    return 0
}
complete -o default -F %%FUNCTION%% -- %%PROGRAM%%
