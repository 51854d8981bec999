<author lang="en"><documents>
<document><![CDATA[morning #beta today train again servo new :(]]></document>
<document><![CDATA[poutine long morning my old 🎈 work https://example.org/p]]></document>
<document><![CDATA[train zig work night toque new :(]]></document>
<document><![CDATA[at again hurling train #beta work a really :(]]></document>
<document><![CDATA[good 🎈 friend loonie morning at really train again at :(]]></document>
<document><![CDATA[rain zig home night my loonie new !!!]]></document>
<document><![CDATA[#beta home friend really home poutine at morning my @demo]]></document>
<document><![CDATA[really home good zag good poutine again again my 2017]]></document>
<document><![CDATA[rain old #beta new a brekkie new train again good :)]]></document>
<document><![CDATA[morning #beta the my at a loonie again today friend 2017]]></document>
</documents></author>
