<author lang="en"><documents>
<document><![CDATA[work toque my new friend again 🌵 home today night @demo]]></document>
<document><![CDATA[night friend train 🌵 yoke the really morning @demo]]></document>
<document><![CDATA[a my zig good brekkie today !!!]]></document>
<document><![CDATA[zag at at rain train arvo a with train new :)]]></document>
<document><![CDATA[home loonie #alfa night at so friend train really !!!]]></document>
<document><![CDATA[arvo really work friend at zig friend with at https://example.org/p]]></document>
<document><![CDATA[poutine so 🎈 a work so :(]]></document>
<document><![CDATA[good work long long zig good brekkie really a &amp;]]></document>
<document><![CDATA[train rain my #beta new poutine my !!!]]></document>
<document><![CDATA[#alfa my the loonie a good long @demo]]></document>
</documents></author>
